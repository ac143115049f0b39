// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/shortfall.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topology/candidate_tree.hpp"

namespace espalier {
namespace {

using namespace search;

// What one switch lacks: nodes, or else CPUs, or else GPUs.
Shortfall shortfall_under(SwitchId top, const CandidateTree& tree, const Request& request,
                          const Demand& demand) {
    const auto have = supply_of(tree.required());
    auto nodes = tree.optional_under(top);
    const auto size = std::ssize(nodes);
    const auto on_nodes = size > demand.max_nodes ? request.max_nodes : 0;
    const auto lacks = [&](Shortfall::Of of, std::uint32_t asked, std::int64_t offered) {
        return Shortfall{.of = of,
                         .asked = asked,
                         .offered = static_cast<std::uint64_t>(offered),
                         .closest = top,
                         .on_nodes = on_nodes};
    };
    if (size < demand.min_nodes) {
        return lacks(Shortfall::Of::nodes, request.min_nodes, have.nodes + size);
    }
    const auto cpus = tree.largest_supply(top, demand.max_nodes).cpus;
    if (cpus < demand.cpus) return lacks(Shortfall::Of::cpus, request.cpus, have.cpus + cpus);

    std::ranges::stable_sort(nodes, std::greater{}, &Candidate::gpus);
    nodes.resize(std::min(size, demand.max_nodes));
    const auto gpus = supply_of(nodes).gpus;
    return lacks(gpus < demand.gpus ? Shortfall::Of::gpus : Shortfall::Of::cpus_with_gpus,
                 request.gpus, have.gpus + gpus);
}

std::string amount(std::uint64_t count, std::string_view unit) {
    return fmt::format("{} {}{}", count, unit, count == 1 ? "" : "s");
}

}  // namespace

std::optional<Shortfall> find_shortfall(const Fabric& fabric, std::span<const Candidate> candidates,
                                        const Request& request, unsigned max_level) {
    const CandidateTree tree(fabric, candidates, max_level, false);
    const auto demand = demand_beyond(tree.required(), request);
    if (tree.tops().empty() || demand.min_nodes > demand.max_nodes) {
        return Shortfall{.of = Shortfall::Of::required_nodes,
                         .asked = tree.required().size(),
                         .offered = 0,
                         .closest = {},
                         .on_nodes = 0};
    }
    if (tree.fits(demand)) return std::nullopt;
    std::vector<Shortfall> each;
    for (const auto top : tree.tops()) each.push_back(shortfall_under(top, tree, request, demand));
    return std::ranges::max(each, {},
                            [](const Shortfall& one) { return std::pair(one.of, one.offered); });
}

std::string describe(const Shortfall& shortfall, const Fabric& fabric, std::string_view where) {
    using Of = Shortfall::Of;
    if (!shortfall.closest) {
        return fmt::format("the nodes that the job names (--nodelist) are not {}", where);
    }
    const auto on_nodes =
        shortfall.on_nodes > 0 ? " on " + amount(shortfall.on_nodes, "node") : std::string();
    if (shortfall.of == Of::cpus_with_gpus) {
        return fmt::format("the job's CPUs and its {} do not both fit{} {}",
                           amount(shortfall.asked, "GPU"), on_nodes, where);
    }
    const std::string_view unit = shortfall.of == Of::nodes  ? "node"
                                  : shortfall.of == Of::cpus ? "CPU"
                                                             : "GPU";
    return fmt::format("{}{} {} not fit {}; the largest, {}, has {}{} for this job",
                       amount(shortfall.asked, unit), on_nodes,
                       shortfall.asked == 1 ? "does" : "do", where, fabric[*shortfall.closest].name,
                       amount(shortfall.offered, unit), on_nodes);
}

}  // namespace espalier
