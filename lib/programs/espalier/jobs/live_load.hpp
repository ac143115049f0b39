// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The parts of the running cluster's load that take a request of their own.

#include "programs/espalier/scene.hpp"

namespace espalier::cli {

using JobList = std::shared_ptr<const job_info_msg_t>;

// Those that the caller may see. Returns the pending ones too.
Result<JobList> add_running_jobs(Scene& scene);

Result<void> add_reservations(Scene& scene);

// Both of those, and the licences.
Result<JobList> add_all_load(Scene& scene);

}  // namespace espalier::cli
