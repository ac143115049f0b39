// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// How Slurm must see a job while it runs, so that it shares its nodes with the right jobs.

namespace espalier {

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

}  // namespace espalier
