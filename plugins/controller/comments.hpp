// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/slurm_job.hpp"
#include "job/comment.hpp"

// Keeps a job's SystemComment true. The caller holds the job write lock.

namespace espalier::controller {

// An empty state takes Espalier's line away.
void set_comment(const SlurmJob& job, std::string_view state);

void comment_waiting(const SlurmJob& job, const Waiting& waiting);

// Replaces what an earlier run of a requeued job left, but not a reason for waiting: in another of
// its partitions the job may have a span.
void comment_queued(const SlurmJob& job);

// Replaces any reason too, after a change of the job's options.
void comment_afresh(const SlurmJob& job);

// Takes back a comment that the job can never run.
void comment_fit(const SlurmJob& job);

void comment_placed(const SlurmJob& job);

// At a job's start. Only `accounting: true` adds this line, which scripts may not expect.
void comment_span_wait(const SlurmJob& job, std::chrono::seconds wait);

}  // namespace espalier::controller
