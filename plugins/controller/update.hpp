// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/site.hpp"
#include "slurm/controller/submission.h"

namespace espalier::controller {

// Applies what `espalier update` sent, under the checks of a submission. The job keeps its place.
Result<void> update_options(esp_job* job, const esp_submission* changes, const SiteState& site);

}  // namespace espalier::controller
