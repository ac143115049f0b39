// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/slurm_job.hpp"
#include "slurm/controller/job_test/job_test.h"

// A queued job has its own priority and its own way of sharing nodes. Espalier changes them only
// for what Slurm does next, keeps in the job's record what they were, and gives them back.
//
// A pool's member that cannot start gets the lowest priority until the next job is tested. Slurm's
// main scheduler then does not hold the nodes of its partition back from other jobs.
//
// A job that starts beside a pool becomes a shared one until it ends, or Slurm would keep the other
// side off its nodes. One that gets whole nodes elsewhere becomes exclusive.
//
// The caller of each function holds the job write lock.

namespace espalier::controller {

void before_test(const esp_job_test* test, SlurmJob& job);
void after_test(const esp_job_test* test, bool fits, SlurmJob& job);

// For a job that has just been given its nodes.
void keep_fields_for_run(SlurmJob& job);

// For a job that does not run, outside Slurm's choice of nodes. Those of a completing job have to
// wait.
void give_fields_back(SlurmJob& job);
bool has_borrowed_fields(const JobRecord& record);

// For a pending job that has dropped --whole-nodes, and was exclusive by that alone.
void give_up_whole_nodes(SlurmJob& job);

// The scheduling pass that made the last test is over.
void end_pass(const Cluster& cluster);

// For every pending job, and gives those that could not run another try.
void align_queue(const Cluster& cluster);

}  // namespace espalier::controller
