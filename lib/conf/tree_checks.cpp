// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/tree_checks.hpp"

#include <fmt/format.h>

#include <utility>

namespace espalier {
namespace {

// Slurm goes through the file this many times at most, settling switches whose children it knows.
constexpr unsigned max_passes = 21;

struct Step {
    std::size_t at = 0;
    std::size_t next_child = 0;
};

void report_cycle(TopologyFile& file, std::span<const Step> path, std::size_t back_to) {
    const auto last = path.back().at;
    std::string chain;
    if (file.findings.errors() < Findings::max_kept) {
        for (auto step = std::ranges::find(path, back_to, &Step::at); step != path.end(); ++step) {
            chain += excerpt(file.switches[step->at].name) + " -> ";
        }
    }
    const auto first = excerpt(file.switches[back_to].name);
    file.findings.error(
        file.defined_at[last],
        fmt::format("the switches form a cycle, {}{}; list each link at its upper end only: remove "
                    "{} from {}, or the other way round",
                    excerpt(chain, 300), first, first, excerpt(file.switches[last].name)));
}

// Returns the pass in which Slurm settles each switch.
std::vector<unsigned> find_cycles(TopologyFile& file) {
    enum class Seen { no, on_path, done };
    std::vector<Seen> seen(file.switches.size(), Seen::no);
    std::vector<unsigned> passes(file.switches.size(), 1);
    for (std::size_t start = 0; start < seen.size(); ++start) {
        if (seen[start] != Seen::no) continue;
        for (std::vector<Step> path{{.at = start}}; !path.empty();) {
            const auto at = path.back().at;
            const auto& children = file.switches[at].children;
            seen[at] = Seen::on_path;
            if (path.back().next_child < children.size()) {
                const auto child = children[path.back().next_child++];
                if (seen[child] == Seen::on_path) report_cycle(file, path, child);
                if (seen[child] == Seen::no) path.push_back({.at = child});
                continue;
            }
            for (const auto child : children) {
                if (file.switches[child].children.empty()) continue;
                passes[at] = std::max(passes[at], passes[child] + (child > at ? 1 : 0));
            }
            seen[at] = Seen::done;
            path.pop_back();
        }
    }
    return passes;
}

void find_shared_nodes(TopologyFile& file, const ReaderSupport& support) {
    std::vector<unsigned> leaves(file.nodes.size());
    Names shared;
    const FileLine* first = nullptr;
    for (std::size_t at = 0; at < file.switches.size(); ++at) {
        for (const auto node : file.switches[at].nodes) {
            if (++leaves[index_of(node)] != 2) continue;
            if (shared.empty()) first = &file.defined_at[at];
            shared.push_back(file.nodes[index_of(node)]);
        }
    }
    if (first == nullptr) return;
    file.findings.warn(*first, fmt::format("more than one leaf lists {}; unless that is how they "
                                           "are cabled, keep each on one leaf",
                                           describe_nodes(shared, support)));
}

}  // namespace

void check_tree(TopologyFile& file, const ReaderSupport& support) {
    const auto passes = find_cycles(file);
    find_shared_nodes(file, support);
    if (file.findings.errors() > 0) return;

    if (const auto latest = std::ranges::max_element(passes); *latest > max_passes) {
        const auto at = latest - passes.begin();
        file.findings.error(file.defined_at[at],
                            fmt::format("switch {} is above more levels than Slurm "
                                        "follows; use at most {}",
                                        excerpt(file.switches[at].name), max_passes));
    } else if (file.nodes.empty() && !support.switches_may_be_empty) {
        file.findings.error(file.defined_at[0], "no switch has a node; list them under Nodes=");
    } else if (const auto tops = tops_without_root(file.switches, file.nodes.size());
               !tops.empty()) {
        const auto first = std::ranges::find(file.switches, tops[0], &SwitchSpec::name);
        file.findings.warn(
            file.defined_at[first - file.switches.begin()],
            fmt::format("no switch is above all nodes, so each job stays under one of {}; if they "
                        "are connected, add a switch that lists them",
                        excerpt(support.compress(tops), 200)));
    }
}

Names tops_without_root(std::span<const SwitchSpec> switches, std::size_t node_count) {
    std::vector<bool> listed(switches.size());
    for (const auto& each : switches) {
        for (const auto child : each.children) listed[child] = true;
    }
    // Each holds the last top from which it was reached.
    std::vector<std::size_t> switch_seen(switches.size(), SIZE_MAX);
    std::vector<std::size_t> node_seen(node_count, SIZE_MAX);
    Names tops;
    for (std::size_t top = 0; top < switches.size(); ++top) {
        if (listed[top]) continue;
        std::size_t reached = 0;
        for (std::vector<std::size_t> open{top}; !open.empty();) {
            const auto& each = switches[open.back()];
            open.pop_back();
            for (const auto node : each.nodes) {
                if (std::exchange(node_seen[index_of(node)], top) != top) ++reached;
            }
            for (const auto child : each.children) {
                if (std::exchange(switch_seen[child], top) != top) open.push_back(child);
            }
        }
        if (reached == node_count) return {};
        tops.push_back(switches[top].name);
    }
    return tops;
}

std::string describe_nodes(std::span<const std::string> names, const ReaderSupport& support) {
    if (names.size() == 1) return "node " + excerpt(names[0]);
    return fmt::format("{} nodes ({})", names.size(), excerpt(support.compress(names), 200));
}

}  // namespace espalier
