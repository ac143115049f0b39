// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/map/picture.hpp"

#include <algorithm>

namespace espalier::cli {
namespace {

Tally tally_of(const Scene& scene, NodeId node, std::uint32_t job_cpus) {
    const auto& load = scene.load.nodes[index_of(node)];
    const auto cpus = scene.usable_cpus(node);
    Tally tally{.nodes = 1, .job_nodes = job_cpus > 0 ? 1U : 0U, .cpus = cpus};
    tally.used = std::min(cpus, std::max(load.used_cpus, job_cpus));
    tally.job = std::min<std::uint64_t>(job_cpus, tally.used);
    const auto* division = scene.cluster->plan().division_of(node);
    if (division != nullptr && scene.cluster->policy.mode != Mode::off) {
        std::uint64_t held = 0;
        for (const auto& share : division->shares) {
            tally.pooled += share.cores.size() * scene.threads_of(node);
            held += scene.used_cpus_of(node, share);
        }
        tally.pool_free = std::min(tally.pooled - held, tally.cpus - tally.used);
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
    Branch loose{scene.fabric().empty() ? "all nodes" : "on no switch", 1, {}};
    picture.nodes.reserve(scene.load.nodes.size());
    for (std::uint32_t at = 0; at < scene.load.nodes.size(); ++at) {
        const NodeId node{at};
        const auto& tally =
            picture.nodes.emplace_back(tally_of(scene, node, job_cpus.empty() ? 0 : job_cpus[at]));
        if (scene.name_of(node).empty()) continue;
        picture.total.add(tally);
        if (!scene.fabric().above(node).empty()) continue;
        loose.nodes.push_back(node);
        loose.tally.add(tally);
    }
    std::vector<bool> has_parent(scene.fabric().switches().size());
    for (const auto& each : scene.fabric().switches()) {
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
