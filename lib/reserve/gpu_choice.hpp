// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <compare>
#include <tuple>

#include "reserve/gpu_tenants.hpp"

// Which cores a job may have on a node depends on which GPUs it gets there, and Slurm picks the
// cores first. So Espalier picks the GPUs beforehand, and Slurm sees only those.

namespace espalier {

// The GPUs of one type that a job wants on each of its nodes.
struct GpuWish {
    std::string type = {};  // empty for any
    std::uint32_t least = 1;
    std::uint32_t most = 1;
    std::uint32_t step = 1;        // the count is a multiple of this
    std::uint32_t per_socket = 0;  // on each socket that it uses; 0 for any number
    bool spreads = false;          // over the sockets, since it needs cores on each
    bool is_bound = false;         // its cores must be on the sockets of its GPUs

    // What it needs for each, if all have the same.
    double cpus = 0;
    double memory_mb = 0;
};

// When a running job is out of the way.
struct Leaving {
    enum class How { gone, preempted, ends, stays };

    How how = How::gone;
    std::int64_t order = 0;  // its place among the victims, or its end

    auto operator<=>(const Leaving&) const = default;
};

struct GpuSite {
    const Division& division;
    const GpuTenants::Node& use;
    std::uint32_t cpus_per_core = 1;  // that the job can use
    GpuSet closed = 0;                // by advance reservations
};

struct GpuChoiceTerms {
    std::function<Leaving(std::uint32_t job)> leaving = {};  // unset: every job stays
    bool only_what_it_can_feed = false;  // no more GPUs than the node has their CPUs and memory for
};

// Chooses for one job, on node after node.
class GpuChooser {
public:
    GpuChooser(std::vector<GpuWish> wishes, GpuChoiceTerms terms)
        : wishes_(std::move(wishes)), terms_(std::move(terms)) {}

    // The GPUs that come free first, and as many as the job may have; among those, on the fewest
    // sockets unless it needs more. Unset if they are too few.
    std::optional<GpuSet> choose(const GpuSite& site);
    // For a job with one wish.
    std::optional<GpuSet> choose_exactly(const GpuSite& site, std::uint32_t count) const;

private:
    std::vector<GpuWish> wishes_;
    GpuChoiceTerms terms_;
    // Mostly the answer depends only on the kind of node and on which GPUs are taken.
    std::map<std::tuple<const Division*, GpuSet, std::uint32_t>, std::optional<GpuSet>> known_;
};

}  // namespace espalier
