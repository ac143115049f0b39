// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/cluster.hpp"
#include "slurm/handles.h"

namespace espalier::controller {

// Applies what `espalier update` sent. The job keeps its place.
Result<void> apply_update(esp_job* handle, const esp_submission* request, const Cluster& cluster);

}  // namespace espalier::controller
