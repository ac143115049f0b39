// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "spank/spank_api.hpp"

namespace espalier::spank {

// SPANK's callbacks, in the order in which a job meets them.
enum class Hook {
    init,
    init_post_opt,
    local_user_init,
    user_init,
    task_init_privileged,
    task_init,
    task_post_fork,
    task_exit,
    exit,
};

// Each is called for every hook, in every context, and before the job options are dealt with.
Result<void> memory_hook(Hook hook, spank_t spank);
Result<void> mpi_hook(Hook hook, spank_t spank);

}  // namespace espalier::spank
