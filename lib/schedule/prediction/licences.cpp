// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/licences.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier {

std::vector<GresCount> read_licences(std::string_view list) {
    std::string text(list);
    std::ranges::replace_if(
        text, [](char each) { return each == ';' || each == '|'; }, ',');
    std::vector<GresCount> licences;
    for (const auto entry : split(text, ',')) {
        const auto mark = entry.find_first_of(":*=");
        const auto count = mark == entry.npos
                               ? 1
                               : parse_digits<std::uint32_t>(entry.substr(mark + 1)).value_or(1);
        if (!entry.empty())
            licences.push_back({.kind = std::string(entry.substr(0, mark)), .count = count});
    }
    return licences;
}

std::vector<LicenceLack> lacking_licences(const Load& load, const JobSpec& job) {
    const auto wanted = read_licences(job.licences);
    std::vector<LicenceLack> lacks;
    for (const auto& each : wanted) {
        const auto found = load.licences.find(each.kind);
        const auto licence = found != load.licences.end() ? found->second : Licence{};
        const auto needed = each.count + licence.used;
        if (needed + licence.reserved <= licence.total) continue;
        lacks.push_back({.wanted = each, .licence = licence, .is_certain = needed > licence.total});
    }
    if (job.licences.find('|') != std::string::npos && lacks.size() < wanted.size()) return {};
    return lacks;
}

Result<void> check_licences(const Load& load, const JobSpec& job) {
    for (const auto& lack : lacking_licences(load, job)) {
        // Only slurmdbd knows those of a server.
        const auto& name = lack.wanted.kind;
        const bool is_unknown = name.find('@') != name.npos && !load.licences.contains(name);
        if (is_unknown || lack.wanted.count <= lack.licence.total) continue;
        return failure(
            fmt::format("the job asks for {} of licence {}, but the cluster has {}; ask for less",
                        lack.wanted.count, printable(lack.wanted.kind), lack.licence.total));
    }
    return {};
}

}  // namespace espalier
