// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/selectors.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace espalier {

std::string_view kind_of(std::string_view gres) {
    return gres.substr(0, gres.find(':'));
}

std::string_view type_of(std::string_view gres) {
    return gres.substr(std::min(kind_of(gres).size() + 1, gres.size()));
}

bool selects_kind(const PoolSpec& pool, std::string_view kind) {
    return std::ranges::any_of(
        pool.gres, [&](std::string_view gres) { return lowercase(kind_of(gres)) == kind; });
}

bool selects_gpu(const PoolSpec& pool, std::string_view type) {
    return std::ranges::any_of(pool.gres, [&](std::string_view gres) {
        return lowercase(kind_of(gres)) == "gpu" &&
               (type_of(gres).empty() || type_of(gres) == type);
    });
}

bool selects_request(const PoolSpec& pool, std::string_view asked) {
    return std::ranges::any_of(pool.gres, [&](std::string_view gres) {
        return kind_of(gres) == kind_of(asked) &&
               (type_of(gres).empty() || type_of(gres) == type_of(asked) ||
                (type_of(asked).empty() && !pool.confine));
    });
}

}  // namespace espalier
