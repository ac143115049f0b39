// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <slurm/slurm.h>

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "slurm/client/answers.hpp"

namespace espalier::cli {

// Call it before any function of libslurm other than those for hostlists; calling again is free.
// Fails at once where libslurm would keep trying. If libslurm rejects slurm.conf, it says why and
// ends the program.
Result<void> reach_controller();

// Runs `call`, and returns what libslurm wrote to standard error meanwhile.
std::string capture_log(const std::function<void()>& call);

// After a call of libslurm has failed: "cannot WHAT (Slurm's reason); remedy".
tl::unexpected<Error> slurm_failure(std::string_view what);

// The jobs that the caller may see, in hidden partitions too.
Result<std::shared_ptr<const job_info_msg_t>> load_jobs();

}  // namespace espalier::cli
