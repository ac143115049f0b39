// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/options.hpp"
#include "schedule/cluster.hpp"
#include "slurm/handles.h"

namespace espalier::controller {

// Enters the options of its ESPALIER_OPTIONS as if they had been typed, where none was.
Result<void> adopt_options_text(esp_submission* submission);

// Turns a submission's options into its record, or says why the job can never run.
// `cluster` is null if the select shadow is not in force.
Result<void> admit(esp_submission* submission, const TypedOptions& typed, const Cluster* cluster);

}  // namespace espalier::controller
