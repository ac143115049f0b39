// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/record.hpp"
#include "slurm/handles.h"

namespace espalier::controller {

// Makes the -n of a job with --whole-nodes=fill count cores, as its tasks will.
void admit_fill(esp_submission* submission, const JobRecord& record);

// Tells a job with --whole-nodes=fill, which has just been given its nodes, how many tasks fit.
void export_fill(esp_job* job, const JobRecord& record);

}  // namespace espalier::controller
