// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/confinement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "job/comment.hpp"
#include "topology/shortfall.hpp"

namespace espalier {
namespace {

using By = Confinement::By;

std::string level_word(unsigned level, const LevelNames& names) {
    return format_span({.kind = Span::Kind::level, .level = level, .wait = {}}, names);
}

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

Result<void> check_span_level(const Span& span, const Fabric& fabric, const LevelNames& names) {
    if (span.kind != Span::Kind::level || span.level <= fabric.depth()) return {};
    if (fabric.empty()) {
        return failure(fmt::format(
            "--span={}: this cluster has no switch topology (topology/tree); leave --span out",
            format_span(span, names)));
    }
    std::vector<std::string> choices;
    for (unsigned level = 1; level <= fabric.depth(); ++level) {
        choices.push_back(level_word(level, names));
    }
    choices.insert(choices.end(), {"best", "none"});
    return failure(fmt::format("--span={}: there is no level {}, the highest is {}; use {}",
                               format_span(span, names), span.level, fabric.depth(),
                               list_choices(choices)));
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
        remedy += ", or use --span=" + level_word(wider, names);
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
