// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/confinement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "job/comment.hpp"
#include "job/levels.hpp"
#include "topology/shortfall.hpp"

namespace espalier {
namespace {

using By = Confinement::By;

// Whether the nodes could hold the job if they all hung on one switch.
bool fits_without_fabric(std::span<const Candidate> nodes, const Request& request) {
    std::vector<SwitchSpec> one(1);
    for (const auto& node : nodes) one[0].nodes.push_back(node.node);
    const auto flat = Fabric::build(one);
    return flat && !find_shortfall(*flat, nodes, request, 1);
}

Result<void> check_fabric(const Fabric& fabric, std::span<const Candidate> nodes,
                          const Request& request) {
    const auto shortfall = find_shortfall(fabric, nodes, request, unlimited);
    const auto is_cabled = [&](const Candidate& node) { return !fabric.above(node.node).empty(); };
    // What is too large for the partition, or needs nodes that are on no switch, Slurm judges.
    if (!shortfall || !std::ranges::all_of(nodes, is_cabled) ||
        !fits_without_fabric(nodes, request)) {
        return {};
    }
    return failure(describe(*shortfall, fabric, "in one fabric") +
                   "; no switch joins the fabrics, so ask for no more than one of them has");
}

}  // namespace

Result<void> check_level(unsigned level, const Fabric& fabric, const LevelNames& names,
                         std::string_view option,
                         std::initializer_list<std::string_view> other_words) {
    if (level <= fabric.depth()) return {};
    if (fabric.empty()) {
        return failure(fmt::format(
            "this cluster has no switch topology (topology/tree); leave --{} out", option));
    }
    std::vector<std::string> choices;
    for (unsigned each = 1; each <= fabric.depth(); ++each)
        choices.push_back(format_level(each, names));
    choices.insert(choices.end(), other_words.begin(), other_words.end());
    return failure(fmt::format("there is no level {}, the highest is {}; use {}", level,
                               fabric.depth(), list_choices(choices)));
}

Result<void> check_span_level(const Span& span, const Fabric& fabric, const LevelNames& names) {
    if (span.kind != Span::Kind::level) return {};
    return check_level(span.level, fabric, names, span_option, {"best", "none"})
        .map_error([&](const Error& cause) {
            return Error{fmt::format("--span={}: {}", format_span(span, names), cause.message)};
        });
}

Confinement confinement_of(const std::optional<Span>& asked, const PlacementRules& rules,
                           bool layout_is_dictated) {
    const auto span = rules.span_for(asked);
    if (span.kind == Span::Kind::level && asked) return {.by = By::own_span, .span = *asked};
    // A default that lapses is a preference of the site, and no reason to turn a job away.
    if (span.kind == Span::Kind::level && !span.wait) return {.by = By::default_span, .span = span};
    return {.by = rules.enabled && !layout_is_dictated ? By::fabric : By::nothing, .span = {}};
}

bool may_exclude(const Confinement& confinement, const Fabric& fabric) {
    if (confinement.by == By::nothing || fabric.empty()) return false;
    return confinement.by != By::fabric || !fabric.has_root();
}

Result<void> check_confinement(const Confinement& confinement, const Fabric& fabric,
                               std::span<const Candidate> idle_nodes, const Request& request,
                               const LevelNames& names) {
    // With no suitable node at all the span is not at fault, and Slurm names what is.
    if (idle_nodes.empty()) return {};
    if (confinement.by == By::fabric) return check_fabric(fabric, idle_nodes, request);
    const auto level = confinement.span.level;
    const auto shortfall = find_shortfall(fabric, idle_nodes, request, level);
    if (!shortfall) return {};

    std::string remedy = "ask for less";
    for (auto wider = level + 1; wider <= fabric.depth(); ++wider) {
        if (find_shortfall(fabric, idle_nodes, request, wider)) continue;
        remedy += ", or use --span=" + format_level(wider, names);
        if (confinement.by == By::default_span) remedy += " or --span=none";
        break;
    }
    return failure(fmt::format(
        "--span={}{}: {}; {}", format_span(confinement.span, names),
        confinement.by == By::default_span ? " (the site's default)" : "",
        describe(*shortfall, fabric, "under one switch of " + describe_level(level, names)),
        remedy));
}

}  // namespace espalier
