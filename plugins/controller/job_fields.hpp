// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/job_notes.hpp"

// Two of Slurm's own fields of a pending job follow the policy; the record keeps what they were.
//
// Beside a pool, an exclusive job is a shared one to Slurm, which would otherwise offer it idle
// nodes only. And a job in a pool's own partition has the lowest priority, so that it holds no
// nodes back from others.

namespace espalier::controller {

// The job is being tried in such a partition.
bool must_yield(const JobNotes& notes, const SiteState& site);

bool has_several_partitions(const esp_job* job);

enum class Occasion { change, test, planning };
void align_fields(JobNotes& notes, const SiteState& site, Occasion occasion);

// For every pending job, and gives those that could not run another try.
void align_queue(const SiteState& site);

// For a job that has just been given its nodes.
void settle_fields(JobNotes& notes);

// What an operator sets stands.
void forget_exclusiveness(JobNotes& notes);

}  // namespace espalier::controller
