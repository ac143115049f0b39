// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <tl/expected.hpp>
#include <vector>

// slurmd numbers cores in hwloc's logical order over the whole machine, whatever its own cpuset
// and whether it takes packages, NUMA nodes or L3 caches for sockets. It ignores all other caches.
// So the cores under any other hwloc object have consecutive numbers in Slurm, however the
// operating system numbers them.

namespace espalier {

struct CoreRange {
    std::uint32_t first = 0;
    std::uint32_t end = 0;

    std::uint32_t size() const { return end - first; }
    bool operator==(const CoreRange&) const = default;
    bool operator<(const CoreRange& other) const {
        return first != other.first ? first < other.first : end < other.end;
    }
};

// The machine, a socket, a NUMA domain, a cache or a core.
struct Domain {
    CoreRange cores;
    std::uint32_t depth = 0;    // 0 for the machine; the same for all domains of a kind
    std::vector<Domain> parts;  // in order; empty where the cores share nothing more

    bool operator==(const Domain&) const = default;
};

// A machine by one numbering of its cores.
struct Hardware {
    Domain machine;
    std::vector<CoreRange> gpus;      // the cores nearest each
    std::vector<CoreRange> adapters;  // likewise, for InfiniBand and its kin

    bool operator==(const Hardware&) const = default;
};

// What a file of lstopo XML says.
struct Layout {
    // With all cores; for a hybrid processor also without its efficiency cores, which newer
    // releases of slurmd leave out unless told otherwise.
    std::vector<Hardware> numberings;
    bool partial = false;  // some processors were offline, or outside lstopo's cpuset

    // The numbering for a node of that many cores, if there is one.
    const Hardware* with_cores(std::uint32_t cores) const;

    bool operator==(const Layout&) const = default;
};

inline constexpr std::size_t max_layout_bytes = std::size_t{8} << 20;

// Errors read "FILE: cause; remedy".
tl::expected<Layout, std::string> read_layout(const std::filesystem::path& file);

// All that Slurm itself knows of a node.
Hardware plain_hardware(std::uint32_t sockets, std::uint32_t cores_per_socket);

}  // namespace espalier
