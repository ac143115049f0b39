// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/options.hpp"
#include "programs/espalier/command.hpp"
#include "schedule/job_spec.hpp"

// sbatch's options, as options of a command.

namespace espalier::cli {

// What only the controller is told.
struct SlurmExtras {
    std::string exclusive_to = {};  // user, mcs or topo
    std::optional<std::uint32_t> core_spec = {};
    std::uint32_t thread_spec = 0;
    std::uint32_t least_minutes = 0;
    std::optional<std::uint32_t> switches_wait_s = {};
    std::optional<std::int32_t> nice = {};
    std::uint64_t tmp_mb = 0;
    bool spread = false;
    bool arbitrary = false;
    bool enforces_binding = false;
    bool disables_binding = false;
    bool uses_all_threads = false;  // --hint=multithread
};

// A job as it was typed.
struct TypedJob {
    JobSpec spec = {};  // with no nodes in `required` and `excluded` yet, and no implied figures
    std::string required = {};
    std::string excluded = {};
    SlurmExtras extras = {};
    TypedOptions options = {};  // Espalier's
};

// Those that do not bear on where a job goes are accepted, but neither listed nor read.
std::vector<Option> sbatch_options();

Result<TypedJob> typed_job_in(const Call& call);

}  // namespace espalier::cli
