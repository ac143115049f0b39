// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"

namespace espalier {

std::string spelt_as_known(const std::string& name, const std::vector<std::string>& known) {
    if (std::ranges::count(known, name) > 0) return name;
    const auto lower = lowercase(name);
    if (std::ranges::count(known, lower, lowercase) != 1) return name;
    return *std::ranges::find(known, lower, lowercase);
}

Result<std::vector<std::string>> read_partition_list(const yaml::Value& list, const Site& site) {
    auto names = list.names();
    if (!names || !site.partitions) return names;
    const auto& known = *site.partitions;
    for (auto& name : *names) {
        name = spelt_as_known(name, known);
        if (site.allow_removed_partitions || std::ranges::count(known, name) > 0) continue;
        return list.error(
            fmt::format("Slurm has no partition '{}'; {}", printable(name), suggest(name, known)));
    }
    return names;
}

}  // namespace espalier
