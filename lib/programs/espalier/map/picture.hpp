// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/jobs/slice_text.hpp"
#include "programs/espalier/scene.hpp"

namespace espalier::cli {

struct GpuTally {
    std::string type;  // empty if they have none
    std::uint64_t count = 0;
    std::uint64_t used = 0;

    bool operator==(const GpuTally&) const = default;
};

// CPUs and GPUs, of a node or of all below a switch.
struct Tally {
    std::uint64_t nodes = 0;
    std::uint64_t down_nodes = 0;
    std::uint64_t job_nodes = 0;
    std::uint64_t cpus = 0;
    std::uint64_t used = 0;  // the job's included
    std::uint64_t job = 0;
    std::uint64_t pooled = 0;
    std::uint64_t pool_free = 0;
    std::uint64_t down = 0;
    std::vector<GpuTally> gpus = {};  // by type

    bool operator==(const Tally&) const = default;
    void add(const Tally& other);
    void add(const GpuTally& more);
};

// ", 3/8 a100 GPUs"; empty if it has none.
std::string describe_gpus(const Tally& tally);

// A switch in the drawing. Each is drawn once, under its first parent.
struct Branch {
    std::string name;
    unsigned level = 1;
    Tally tally;
    std::vector<std::size_t> children = {};  // positions in Picture::branches
    std::vector<NodeId> nodes = {};          // of a leaf
    std::size_t shared_children = 0;         // drawn under another parent
};

struct Picture {
    std::vector<Branch> branches;  // children before parents
    std::vector<std::size_t> roots;
    std::vector<Tally> nodes;  // by NodeId
    Tally total;
    std::string title;
    std::string job;                 // empty if none is marked
    std::vector<ShownSlice> slices;  // of that job

    bool is_whole = true;  // no frame leaves switches out

    bool is_drawn(std::size_t branch) const { return is_whole || branches[branch].tally.nodes > 0; }
};

// The part of a cluster that is drawn.
struct Frame {
    std::optional<std::span<const NodeId>> nodes = {};  // in order; unset for all
    std::optional<SwitchId> top = {};

    bool has(NodeId node, const Fabric& fabric) const;
};

// `job_cpus` is by NodeId, or empty. Nodes on no switch get a branch of their own. A switch outside
// the frame has a branch with no nodes, which is no other's child.
Picture picture_of(const Scene& scene, const Frame& frame, std::span<const std::uint32_t> job_cpus);

// `lines` is about how many the drawing may take.
std::string as_text(const Picture& picture, const Scene& scene, std::size_t lines);
std::string as_svg(const Picture& picture, const Scene& scene);

}  // namespace espalier::cli
