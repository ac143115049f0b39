// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The limits of a job's QOS and associations.

namespace espalier {

struct UsageLimit {
    enum class Kind {
        in_all,  // for the running jobs together
        per_job,
        per_node,     // of one job
        least,        // that a job must ask for
        time_in_all,  // the resource times the minutes, for the jobs together
        time_per_job,
        time_spent,  // likewise, but it stops jobs only once it is used up
    };

    std::string owner = {};  // "QOS short", "account physics"
    std::string name = {};   // as sacctmgr has it
    Kind kind = Kind::in_all;
    std::string resource = {};  // a TRES such as "cpu" or "gres/gpu"; or "jobs", or "minutes"
    std::uint64_t value = 0;
    std::uint64_t used = 0;

    // Of limits with the same key and resource, those of the lowest rank replace the others: a
    // partition's QOS comes before the job's, and that before the associations.
    std::string key = {};
    unsigned rank = 0;
};

// The least and the most of a resource that a job may turn out to get.
struct Amount {
    std::uint64_t least = 0;
    std::uint64_t most = 0;
};

using Usage = std::map<std::string, Amount, std::less<>>;  // by resource; none if it is missing

std::vector<UsageLimit> limits_in_force(std::vector<UsageLimit> limits);

struct Breach {
    std::string text;         // names the limit, with the figures
    bool is_certain = false;  // otherwise it depends on what Slurm gives the job
};

// The limits that the job would pass if it started now, the certain ones first.
std::vector<Breach> find_breaches(std::span<const UsageLimit> limits, const Usage& job);

// The most nodes that these limits ever let one job have.
std::optional<std::uint64_t> most_nodes_under(std::span<const UsageLimit> limits);

}  // namespace espalier
