// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/slurm_job.hpp"

namespace espalier::controller {

// Tells the nodes of a job that has just been given them what to do about its memory.
void start_watched(SlurmJob& job);

// Instead, outside mode active: a requeued job or an array's next task has the last start's watch.
void start_unwatched(esp_job* job);

}  // namespace espalier::controller
