// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/map/picture.hpp"

#include <algorithm>
#include <numeric>

namespace espalier::cli {
namespace {

Tally tally_of(const Scene& scene, NodeId node, std::uint32_t job_cpus) {
    const auto& load = scene.load[index_of(node)];
    Tally tally{.nodes = 1, .job_nodes = job_cpus > 0 ? 1U : 0U, .cpus = load.cpus};
    tally.used = std::min(load.cpus, std::max(load.used_cpus, job_cpus));
    tally.job = std::min<std::uint64_t>(job_cpus, tally.used);
    if (const auto* division = scene.plan.division_of(node)) {
        for (const auto& share : division->shares) {
            tally.pooled += share.cores.size() * scene.specs[index_of(node)].threads_per_core;
        }
        const auto held =
            std::accumulate(load.member_cpus.begin(), load.member_cpus.end(), std::uint64_t{0});
        tally.pool_free =
            std::min(tally.pooled - std::min(tally.pooled, held), tally.cpus - tally.used);
    }
    if (!load.in_service) {
        tally.down_nodes = 1;
        tally.down = tally.cpus - tally.used;
        tally.pool_free = 0;
    }
    return tally;
}

}  // namespace

void Tally::add(const Tally& other) {
    for (const auto part :
         {&Tally::nodes, &Tally::down_nodes, &Tally::job_nodes, &Tally::cpus, &Tally::used,
          &Tally::job, &Tally::pooled, &Tally::pool_free, &Tally::down}) {
        this->*part += other.*part;
    }
}

Picture picture_of(const Scene& scene, std::span<const std::uint32_t> job_cpus) {
    Picture picture;
    Branch loose{scene.fabric.empty() ? "all nodes" : "on no switch", 1, {}};
    picture.nodes.reserve(scene.specs.size());
    for (const auto& spec : scene.specs) {
        const auto& tally = picture.nodes.emplace_back(
            tally_of(scene, spec.id, job_cpus.empty() ? 0 : job_cpus[index_of(spec.id)]));
        if (scene.name_of(spec.id).empty()) continue;
        picture.total.add(tally);
        if (!scene.fabric.above(spec.id).empty()) continue;
        loose.nodes.push_back(spec.id);
        loose.tally.add(tally);
    }
    std::vector<bool> has_parent(scene.fabric.switches().size());
    for (const auto& each : scene.fabric.switches()) {
        auto& branch = picture.branches.emplace_back(Branch{each.name, each.level, {}});
        for (const auto node : each.nodes) branch.tally.add(picture.nodes[index_of(node)]);
        if (each.children.empty()) branch.nodes = each.nodes;
        for (const auto child : each.children) {
            if (has_parent[index_of(child)]) {
                ++branch.shared_children;
            } else {
                branch.children.push_back(index_of(child));
            }
            has_parent[index_of(child)] = true;
        }
    }
    for (std::size_t at = 0; at < has_parent.size(); ++at) {
        if (!has_parent[at]) picture.roots.push_back(at);
    }
    std::ranges::stable_sort(picture.roots, std::greater{},
                             [&](auto at) { return picture.branches[at].level; });
    if (!loose.nodes.empty()) {
        picture.roots.push_back(picture.branches.size());
        picture.branches.push_back(std::move(loose));
    }
    return picture;
}

}  // namespace espalier::cli
