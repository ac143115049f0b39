// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <unordered_map>

#include "conf/history/row.hpp"
#include "programs/espalier/scene.hpp"
#include "schedule/history/history.hpp"

namespace espalier::cli {

// The starts of the jobs that are wanted.
struct Window {
    std::optional<std::time_t> since;
    std::optional<std::time_t> until;
};

// Makes a History of rows, with the scene's numbers for their nodes.
class Collector {
public:
    static constexpr std::size_t most_jobs = 20'000'000;

    // A row without nodes takes whole ones, of so many processors.
    Collector(const Scene& scene, Window window, std::uint32_t processors_per_node);

    Result<void> add(const HistoryRow& row);

    History history;
    struct {
        std::size_t steps = 0;
        std::size_t never_started = 0;
        std::size_t still_running = 0;
        std::size_t outside_period = 0;
        std::size_t unknown_nodes = 0;
    } left_out;
    std::string first_unknown_node;

private:
    using Runs = std::optional<std::vector<NodeRun>>;  // unset: a node is not in the tree

    Result<Runs> runs_in(std::string_view hostlist);
    Result<Runs> expand(const std::string& range);
    std::uint32_t position_of(std::string_view name);
    std::optional<Noted> noted_in(std::string_view comment);

    Window window_;
    std::uint32_t processors_per_node_;
    std::unordered_map<std::string_view, NodeId> nodes_;  // those on a switch
    // Slurm's hostlists are slow, and the same ranges come again and again.
    std::unordered_map<std::string, Runs> ranges_;
    std::size_t remembered_ = 0;
    std::unordered_map<std::string, std::uint32_t> names_{{"", 0}};
};

}  // namespace espalier::cli
