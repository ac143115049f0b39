// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <compare>

#include "job/options.hpp"
#include "programs/espalier/command.hpp"
#include "topology/idle_cluster.hpp"

namespace espalier::cli {

// What a job asks for, from the command line or from the controller. Zero or empty where it does
// not say.
struct JobShape {
    std::uint32_t min_nodes = 0;
    std::uint32_t max_nodes = 0;
    std::uint32_t tasks = 0;
    std::uint32_t tasks_per_node = 0;
    std::uint32_t cpus_per_task = 0;
    std::uint32_t threads_per_core = 0;
    std::uint32_t minutes = 0;
    std::optional<std::uint64_t> memory_mb;  // 0 is all of it
    std::uint64_t memory_mb_per_cpu = 0;
    bool exclusive = false;
    bool use_min_nodes = false;
    std::string gres_per_job;  // lists like "gpu:2,nic:1"
    std::string gres_per_node;
    std::string gres_per_task;
    std::string constraint;
    std::string required;
    std::string excluded;
    std::string partitions;
    std::string qos;
    std::string account;
    std::string reservation;
    std::uint32_t user = 0;
    std::map<std::string, std::string> options;  // Espalier's

    auto operator<=>(const JobShape&) const = default;

    std::string option(const std::string& name) const {
        return options.contains(name) ? options.at(name) : "";
    }
    std::uint32_t cpus() const;
};

// Those of sbatch that bear on where a job goes, and Espalier's own.
std::vector<Option> resource_options();
std::vector<Option> espalier_options();

Result<JobShape> shape_of(const Call& call);
Result<std::map<std::string, std::string>> espalier_options_in(const Call& call);

Request request_of(const JobShape& job);
NodeNeeds needs_of(const JobShape& job);  // it points into the job

}  // namespace espalier::cli
