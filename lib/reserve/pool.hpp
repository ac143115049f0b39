// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reserve/layout.hpp"

namespace espalier {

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
    std::vector<std::string> gres;

    std::optional<std::string> nodes;  // a hostlist
    std::optional<std::string> hwloc;  // a file of lstopo XML
    bool on_request = false;
    bool confine = true;
    bool yields = false;  // to exclusive jobs

    std::map<std::string, int> lines;  // where each key stands, for errors

    // What `hwloc` held when the policy was read, so that editing the file moves no cores until
    // the next reconfiguration. Unset: each plan reads the file.
    std::optional<Layout> layout = {};

    int line_of(const std::string& key) const {
        const auto found = lines.find(lines.contains(key) ? key : "name");
        return found != lines.end() ? found->second : 1;
    }

    bool operator==(const PoolSpec&) const = default;
};

}  // namespace espalier
