// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "enforce/assignment.hpp"
#include "enforce/slurm_calls.hpp"

namespace espalier::enforce {

// `presence` is from declare_presence(). Does nothing while the user has another job here, and
// otherwise leaves the process with that user's rights.
void clean_shared_memory(int presence, const Assignment& job, SlurmCalls& slurm);

}  // namespace espalier::enforce
