// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/memory/section.hpp"

namespace espalier {

Result<void> read_memory(const yaml::Value& value, const Site&, Policy&) {
    return value.read_section({});
}

}  // namespace espalier
