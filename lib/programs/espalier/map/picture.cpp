// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/map/picture.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "base/text.hpp"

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
    auto used = load.used_gres;
    const auto gres = scene.cluster->facts.node(node).value_or(NodeSpec{}).gres;
    for (const auto& each : read_gres(gres.value_or(""))) {
        if (each.kind != "gpu") continue;
        tally.add(GpuTally{.type = each.type,
                           .count = each.count,
                           .used = std::min(each.count, count_of(used, each))});
        take_away(used, {each});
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
    for (const auto& each : other.gpus) add(each);
}

void Tally::add(const GpuTally& more) {
    auto at = std::ranges::lower_bound(gpus, more.type, {}, &GpuTally::type);
    if (at == gpus.end() || at->type != more.type) at = gpus.insert(at, {.type = more.type});
    at->count += more.count;
    at->used += more.used;
}

std::string describe_gpus(const Tally& tally) {
    std::string text;
    for (const auto& [type, count, used] : tally.gpus)
        text +=
            fmt::format(", {}/{} {}GPUs", used, count, type.empty() ? "" : printable(type) + " ");
    return text;
}

bool Frame::has(NodeId node, const Fabric& fabric) const {
    return (!nodes || std::ranges::binary_search(*nodes, node)) &&
           (!top || fabric.holds(*top, node));
}

Picture picture_of(const Scene& scene, const Frame& frame,
                   std::span<const std::uint32_t> job_cpus) {
    const auto& fabric = scene.fabric();
    Picture picture;
    Branch loose{fabric.empty() ? "all nodes" : "on no switch", 1, {}};
    picture.nodes.resize(scene.load.nodes.size());
    for (std::uint32_t at = 0; at < scene.load.nodes.size(); ++at) {
        const NodeId node{at};
        if (scene.name_of(node).empty() || !frame.has(node, fabric)) continue;
        const auto& tally = picture.nodes[at] =
            tally_of(scene, node, job_cpus.empty() ? 0 : job_cpus[at]);
        picture.total.add(tally);
        if (!fabric.above(node).empty()) continue;
        loose.nodes.push_back(node);
        loose.tally.add(tally);
    }
    picture.is_whole = !frame.nodes && !frame.top;
    std::vector<bool> has_parent(fabric.switches().size());
    for (const auto& each : fabric.switches()) {
        auto& branch = picture.branches.emplace_back(Branch{each.name, each.level, {}});
        if (frame.top && each.level > fabric[*frame.top].level) continue;
        for (const auto node : each.nodes) {
            const auto& tally = picture.nodes[index_of(node)];
            branch.tally.add(tally);
            if (each.children.empty() && tally.nodes > 0) branch.nodes.push_back(node);
        }
        for (const auto child : each.children) {
            if (!picture.is_drawn(index_of(child))) continue;
            if (has_parent[index_of(child)]) {
                ++branch.shared_children;
            } else {
                branch.children.push_back(index_of(child));
            }
            has_parent[index_of(child)] = true;
        }
    }
    for (std::size_t at = 0; at < has_parent.size(); ++at) {
        if (!has_parent[at] && picture.is_drawn(at)) picture.roots.push_back(at);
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
