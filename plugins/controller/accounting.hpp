// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/slurm_job.hpp"
#include "job/accounting/note.hpp"

// What `accounting: true` notes of a job, and when. The caller holds a job lock.

namespace espalier::controller {

// Whenever the policy has been read.
void set_up_accounting(const Cluster& cluster);

// A job is about to leave its nodes. Its comment is final: Slurm takes no update of a job that has
// ended, and so no more of the nodes' figures.
void account_for_run(esp_job* job, const Cluster& cluster);

// Slurm tells no plugin of a job that ends in the queue, nor of some that it ends as it starts up.
// So all jobs are looked through from time to time.
class EndedJobs {
public:
    // Of those that have ended since the last call. The first also has those that ran.
    std::vector<Note> find(const Cluster& cluster);

private:
    bool is_first_ = true;
    std::vector<RunId> known_;  // that never ran; in order
};

}  // namespace espalier::controller
