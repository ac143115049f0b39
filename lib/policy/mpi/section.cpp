// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/mpi/section.hpp"

namespace espalier {

Result<void> read_mpi(const yaml::Value& value, const Site&, Policy&) {
    return value.read_section({});
}

}  // namespace espalier
