// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/concession.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "job/options.hpp"
#include "schedule/prediction/predict.hpp"

namespace espalier {
namespace {

std::string wider_span(const Cluster& cluster, const Prediction& offer) {
    const auto footprint = cluster.fabric_in(offer.partition).footprint(offer.nodes);
    if (!footprint) return "--span=none";
    const Span wider{.kind = Span::Kind::level, .level = footprint->level, .wait = {}};
    return fmt::format("--span={} (or --span=none)", format_span(wider, cluster.policy.levels));
}

PlainJob without(PlainJob job, std::span<const JobOption* const> options) {
    for (const auto* option : options) option->field.drop(job.record);
    return job;
}

}  // namespace

std::string concession_for_room(const Cluster& cluster, const Load& load, const PlainJob& job) {
    const auto now = [&](const PlainJob& asked) { return predict(cluster, load, asked, as_it_is); };
    const auto loose = without_span(job);
    if (const auto offer = now(loose)) return wider_span(cluster, *offer);

    // A span that is dropped gives way to the site's default, so it is set to none instead.
    std::vector<const JobOption*> dropped;
    for (const auto& option : job_options()) {
        if (option.concern == JobOption::Concern::placement && option.name != span_option &&
            option.is_set(job.record))
            dropped.push_back(&option);
    }
    // An option may also be what gives the job room, as that for a pool does.
    const auto alone = std::ranges::find_if(dropped, [&](const JobOption* option) {
        return now(without(loose, {&option, 1})).has_value();
    });
    if (alone != dropped.end()) dropped = {*alone};
    if (dropped.empty() || !now(without(loose, dropped))) return "";
    for (const auto* option : std::vector(dropped)) {
        auto fewer = dropped;
        std::erase(fewer, option);
        if (now(without(loose, fewer))) dropped = fewer;
    }
    std::vector<std::string_view> names;
    names.reserve(dropped.size());
    for (const auto* option : dropped) names.push_back(option->name);
    std::ranges::sort(names);
    return fmt::format("--drop {}{}", fmt::join(names, ","),
                       now(without(job, dropped)) ? "" : " --span=none");
}

}  // namespace espalier
