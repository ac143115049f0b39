// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "compat/handles.h"
#include "policy/job_record.hpp"

namespace espalier::controller {

// Tells a job with --whole-nodes=fill, which has just been given its nodes, how many tasks fit.
void export_fill(esp_job* job, const JobRecord& record);

}  // namespace espalier::controller
