// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/pools/section.hpp"

namespace espalier {

Result<void> read_pools(const yaml::Value& value, const Site&, Policy&) {
    return value.read_section({});
}
Result<void> read_exclusive(const yaml::Value& value, const Site&, Policy&) {
    return value.read_section({});
}

}  // namespace espalier
