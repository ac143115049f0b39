// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/record.hpp"
#include "policy/policy.hpp"
#include "reserve/view.hpp"

namespace espalier {

// What a job asks of each node in Slurm's own words.
struct SlurmWishes {
    bool exclusive = false;
    bool all_memory = false;
};

// The side of the pools that a job is on in one partition. `whole` is for --whole-nodes, by the
// job's wish or by a rule.
Side side_of(Membership pool, const JobRecord& record, SlurmWishes wishes, bool whole);

enum class Wholeness { never, on_several_nodes, always };

Wholeness wholeness_of(const JobRecord& record, const Policy& policy, std::string_view partition);

// How Slurm has a job that is about to start.
struct SlurmSharing {
    bool exclusive = false;         // it takes every core
    bool keeps_others_out = false;  // not so under OverSubscribe=FORCE with a count above 1
};

// What the job is getting.
struct Grant {
    bool whole_nodes = false;  // by --whole-nodes or a rule
    bool beside_pool = false;  // the other side of a pool keeps cores on its nodes
};

struct Sharing {
    enum class Change { none, to_shared, to_exclusive };
    Change change = Change::none;  // in Slurm's eyes
    bool closed = false;           // Espalier has to keep jobs of its own side off its nodes
};

Sharing sharing_for_run(SlurmSharing job, Grant grant);

// Whether such a job, if it were exclusive, could get one of these nodes and leave cores on it.
// Slurm would neither offer it a node on which the other side runs nor let that side in later.
bool would_leave_cores(std::span<const Division* const> divisions, std::span<const PoolSpec> pools,
                       Side side);

}  // namespace espalier
