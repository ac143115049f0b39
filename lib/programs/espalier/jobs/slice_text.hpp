// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/jobs/job.hpp"
#include "programs/espalier/report.hpp"
#include "programs/espalier/scene.hpp"

// Which of a job's nodes make up each of its slices.

namespace espalier::cli {

struct ShownSlice {
    std::string number;  // in the order of the ranks; "2.1" is the first within the second
    std::vector<NodeId> nodes;
    std::string hostlist;
    std::string top;  // the lowest switch above them
    unsigned level = 0;
};

// For a job whose script runs on the first of its nodes, as Slurm has it unless told otherwise.
std::vector<ShownSlice> shown_slices(const Scene& scene, std::string_view partition,
                                     std::span<const NodeId> nodes, const Slices& slices,
                                     std::string_view script_node = "");
// For one that has its nodes.
std::vector<ShownSlice> shown_slices(const Scene& scene, const Job& job);

List slices_as_list(std::span<const ShownSlice> slices);

// "2: n[3,7] under B"; after `most` of them, how many more there are.
std::vector<std::string> slices_as_lines(std::span<const ShownSlice> slices, std::size_t most);

}  // namespace espalier::cli
