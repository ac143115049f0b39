// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <string>
#include <vector>

#include "topology/idle_cluster.hpp"

namespace espalier {

// Lists as Slurm writes them, with or without its prefix: "gpu:a100:2,nic:1".
struct GresLists {
    std::string per_job = {};
    std::string per_node = {};
    std::string per_socket = {};
    std::string per_task = {};

    bool operator==(const GresLists&) const = default;
};

// How a job's QOS and associations bear on its size.
struct QosTerms {
    bool lifts_min_nodes = false;  // the partition's, by the QOS's flags
    bool lifts_max_nodes = false;
    bool lifts_max_time = false;
    std::uint32_t max_nodes = unlimited;

    bool operator==(const QosTerms&) const = default;
};

// What a job asks of Slurm, whether it comes from a submission, a queued job, the command line or
// a history. Espalier's own options are in its JobRecord. Zero or empty where the job does not say.
struct JobSpec {
    std::uint32_t user = 0;
    std::string qos = {};  // a pending job may have several, joined by commas
    std::string account = {};

    std::uint32_t min_nodes = 0;
    std::uint32_t max_nodes = 0;
    std::uint32_t cpus = 0;  // the least in all
    std::uint32_t tasks = 0;
    std::uint32_t tasks_per_node = 0;
    std::uint32_t cpus_per_task = 0;
    std::uint32_t cpus_per_node = 0;  // the least on each
    std::uint32_t threads_per_core = 0;
    bool overcommit = false;

    // With the partition's defaults filled in, and zero where it does not count memory.
    std::uint64_t memory_mb = 0;
    std::uint64_t memory_mb_per_cpu = 0;
    bool memory_is_default = false;
    bool all_memory = false;            // --mem=0, or no default
    std::uint32_t charged_threads = 0;  // as in NodeNeeds, should the job be exclusive

    bool exclusive = false;  // by its own wish
    bool specialises_cores = false;
    bool layout_is_dictated = false;  // by --contiguous, LLN and the like; Slurm then places it

    GresLists gres = {};
    std::uint32_t cpus_per_gpu = 0;
    std::uint64_t memory_mb_per_gpu = 0;
    bool binds_gpus = false;  // --gres-flags=enforce-binding

    std::string constraint = {};
    std::vector<NodeId> required = {};  // in order, as are the excluded
    std::vector<NodeId> excluded = {};

    // The controller leaves the rest to Slurm, and fills in only what bears on pools.
    std::vector<std::string> partitions = {};
    std::string reservation = {};
    std::string licences = {};   // as for --licenses
    std::string preferred = {};  // features, by --prefer
    std::uint32_t minutes = 0;   // its time limit; `unlimited` for none
    std::uint32_t tasks_per_core = 0;
    std::uint32_t tasks_per_socket = 0;
    std::uint32_t tasks_per_gpu = 0;
    std::uint32_t sockets_per_node = 0;  // the least, as is the next
    std::uint32_t cores_per_socket = 0;
    std::uint32_t max_leaves = 0;  // --switches
    std::uint32_t segment = 0;     // --segment
    bool contiguous = false;
    bool use_min_nodes = false;
    bool oversubscribe = false;
    QosTerms qos_terms = {};
    // An option that may keep the job off nodes and has no field here, such as "--tmp".
    std::string other_demand = {};

    bool operator==(const JobSpec&) const = default;
};

// The least that the job needs over all its nodes, and of each. A refusal built on these is sound.
Request least_request(const JobSpec& job);
NodeNeeds node_needs(const JobSpec& job);  // it points into the job

std::vector<std::string> gres_kinds_in(const GresLists& lists);
std::vector<std::string> gres_names_in(const GresLists& lists);

// Or for a share of one.
bool asks_for_gpus(const JobSpec& job);

// A job for whole nodes gets all their memory, so a default cannot be too much for it.
JobSpec without_default_memory(JobSpec job);

}  // namespace espalier
