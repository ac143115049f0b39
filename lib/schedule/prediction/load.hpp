// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>

#include "reserve/ledger.hpp"
#include "schedule/cluster.hpp"
#include "schedule/gres_counts.hpp"

// What is going on in a cluster at one instant.

namespace espalier {

// How Slurm lets a job share its nodes, by its partition's OverSubscribe and its own wish.
enum class Company { shares_cores, shares_nodes, alone };

Company company_in(const Partition& partition, bool oversubscribes);

struct RunningJob {
    std::string id = {};  // as users know it
    std::string partition = {};
    Membership pool = {};
    PoolSet gpu_pools = {};
    PoolSet lenders = {};  // whose `lend` names it
    Company company = Company::shares_nodes;
    // Cores that it holds may be shared, so its nodes take no job of another partition that shares
    // none.
    bool bars_other_partitions = false;
    std::time_t end = 0;                         // by its time limit; 0 if it has none
    std::vector<GresCount> licences = {};        // each a name and a count
    std::vector<Ledger::Holding> holdings = {};  // by node; a suspended job may hold no cores
    std::map<NodeId, std::vector<GresCount>> gres = {};
};

struct NodeLoad {
    bool in_service = false;  // up, and not drained or failing
    bool is_ready = true;     // not cleaning up after a job, rebooting or out of reach
    bool must_boot = false;

    // By all its jobs, also those that are not among Load::jobs().
    std::uint32_t used_cpus = 0;
    std::uint64_t used_memory_mb = 0;
    std::vector<GresCount> used_gres = {};
};

struct Reservation {
    std::string name = {};  // empty if it is hidden from the caller
    std::time_t start = 0;
    std::time_t end = 0;
    std::map<NodeId, std::vector<std::uint32_t>> cores = {};  // none listed: the whole node
    bool lets_jobs_out = false;  // FLEX or ANY_NODES: its jobs may use other nodes too
    bool outlasts = false;       // FLEX: and may run before and after it
    bool overlaps = false;       // MAINT or OVERLAP: its jobs pass over other reservations
};

struct Licence {
    std::uint32_t total = 0;
    std::uint32_t used = 0;
    std::uint32_t reserved = 0;
};

class Load {
public:
    // An idle cluster, with every node in service.
    explicit Load(const Cluster& cluster);

    std::time_t now = 0;
    std::vector<NodeLoad> nodes;  // by NodeId
    std::vector<Reservation> reservations;
    std::map<std::string, Licence, std::less<>> licences;

    // Says whose part of the nodes' use is; it does not add to that.
    void attribute(RunningJob job);

    const std::vector<RunningJob>& jobs() const { return jobs_; }

    // As it would be if these, of jobs(), had ended.
    Load without(std::span<const RunningJob* const> ended) const;

    struct Tenant {
        const RunningJob& job;
        const Ledger::Holding& holding;
    };
    std::vector<Tenant> tenants_of(NodeId node) const;

    // The cores that those hold, in order.
    std::vector<std::uint32_t> held_cores(NodeId node) const;
    // How many more are in use, by jobs that are not known.
    std::uint32_t unattributed_cores(NodeId node) const;

    MemoryUse memory_use(NodeId node) const;

private:
    std::uint32_t threads_of(NodeId node) const;

    const Cluster* cluster_;
    std::vector<RunningJob> jobs_;
    // By node: positions in `jobs_`, and in that job's holdings.
    std::vector<std::vector<std::pair<std::size_t, std::size_t>>> tenants_;
    Ledger ledger_;
};

}  // namespace espalier
