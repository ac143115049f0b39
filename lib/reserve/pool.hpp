// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reserve/layout.hpp"

namespace espalier {

// Who may use what a pool leaves idle. A job must match every selector that is not empty.
struct Lending {
    std::vector<std::string> partitions = {};
    std::vector<std::string> qos = {};                  // in lower case
    std::optional<std::chrono::seconds> max_time = {};  // unset: only jobs that can be preempted

    bool operator==(const Lending&) const = default;
};

// One entry of `pools:`.
struct PoolSpec {
    std::string name;                        // in lower case
    std::uint32_t cores = 0;                 // on each node
    std::optional<std::uint64_t> memory_mb;  // on each node; unset: the cores' share

    // A job must match every selector that is not empty.
    std::vector<std::string> partitions;
    std::vector<std::string> qos;       // in lower case, as Slurm keeps them
    std::vector<std::string> accounts;  // likewise
    std::vector<std::string> users;
    std::vector<std::string> gres;  // each a kind, or a kind and its type: "gpu:a100"

    std::optional<std::string> nodes;  // a hostlist
    std::optional<std::string> hwloc;  // a file of lstopo XML
    bool on_request = false;
    bool confine = true;
    bool yields = false;  // to exclusive jobs

    std::map<std::string, int> lines;  // where each key stands, for errors

    // What `hwloc` held when the policy was read, so that editing the file moves no cores until
    // the next reconfiguration. Unset: each plan reads the file.
    std::optional<Layout> layout = {};

    // In place of `cores` and `memory_mb`, for each GPU that `gres` selects.
    std::uint32_t cores_per_gpu = 0;
    std::optional<std::uint64_t> memory_mb_per_gpu = {};

    std::optional<Lending> lend = {};

    bool is_per_gpu() const { return cores_per_gpu > 0; }

    int line_of(const std::string& key) const {
        const auto found = lines.find(lines.contains(key) ? key : "name");
        return found != lines.end() ? found->second : 1;
    }

    bool operator==(const PoolSpec&) const = default;
};

}  // namespace espalier
