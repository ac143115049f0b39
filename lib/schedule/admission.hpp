// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/options.hpp"
#include "schedule/fit.hpp"

// From the options that a user has typed to the job's record.

namespace espalier {

// Sets the options in the record, and checks them against the cluster and the job's size. The
// client has checked them too, but it is the user's program.
Result<void> admit_options(const Cluster& cluster, const TypedOptions& typed, const Applicant& job,
                           JobRecord& record);

struct Update {
    JobRecord record;
    bool gives_up_whole_nodes = false;  // and was exclusive by that option alone
};

// For `espalier update`, under the checks of a submission. An empty value takes an option away.
// `is_exclusive` is how Slurm has the job now, apart from its partition.
Result<Update> update_options(const Cluster& cluster, const TypedOptions& changes,
                              const Applicant& job, const JobRecord& before, bool is_exclusive);

}  // namespace espalier
