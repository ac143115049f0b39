// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "compat/submission.h"
#include "controller/site.hpp"

namespace espalier::controller {

// Applies what `espalier update` sent, under the checks of a submission. The job keeps its place.
Result<void> update_options(esp_job* job, const esp_submission* changes, const SiteState& site);

}  // namespace espalier::controller
