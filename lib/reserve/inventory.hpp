// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "reserve/layout.hpp"
#include "topology/ids.hpp"

namespace espalier {

struct Gpu {
    std::string type = {};  // in lower case; empty if it has none
    CoreRange near = {};    // its sockets; empty if that is not known, or is all of them

    bool operator==(const Gpu&) const = default;
    bool operator<(const Gpu& other) const {
        return type != other.type ? type < other.type : near < other.near;
    }
};

// A node as Slurm has it. Slurm numbers its cores from 0, socket after socket.
struct Machine {
    std::string name;  // empty for a node number that is not in use
    std::uint32_t sockets = 1;
    std::uint32_t cores_per_socket = 1;
    std::uint32_t threads_per_core = 1;
    std::uint64_t memory_mb = 0;                   // less MemSpecLimit
    std::vector<std::uint32_t> specialised_cores;  // in order
    std::vector<std::string> gres = {};            // its kinds, and each with its types: "gpu:a100"
    std::vector<Gpu> gpus = {};                    // by Slurm's numbers
};

// What pools are laid over.
struct Inventory {
    std::vector<Machine> nodes;  // by NodeId
    std::map<std::string, std::vector<NodeId>> partitions;
    std::vector<std::string> gres_types;
    bool allocates_cores = true;   // false under CR_Socket and CR_Memory
    bool allocates_memory = true;  // false under CR_Core and CR_CPU

    std::filesystem::path folder;  // of espalier.yaml, for relative paths

    // The nodes of a hostlist, in order; or the cause, which names the first unknown node.
    std::function<tl::expected<std::vector<NodeId>, std::string>(const std::string&)> nodes_in;
    // Likewise, but passing over unknown nodes: a pool outlives the removal of one of its own.
    std::function<std::vector<NodeId>(const std::string&)> known_nodes_in = {};
    std::function<std::optional<std::uint32_t>(const std::string&)> user_id;
};

}  // namespace espalier
