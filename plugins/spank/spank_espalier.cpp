// SPDX-License-Identifier: GPL-2.0-or-later
#include <slurm/slurm_version.h>

#include "spank/boundary.hpp"
#include "spank/hooks.hpp"
#include "spank/submit_options.hpp"

using namespace espalier;
using namespace espalier::spank;

// In C++, SPANK_PLUGIN() gives these constants internal linkage, which hides them from Slurm.
extern "C" const char plugin_name[] = "espalier";
extern "C" const char plugin_type[] = "spank";
extern "C" const unsigned int plugin_version = SLURM_VERSION_NUMBER;

namespace {

Result<void> options_hook(Hook hook, spank_t handle) {
    if (hook == Hook::init_post_opt && on_submit_side()) return pass_options_on(handle);
    if (hook != Hook::init) return {};
    if (spank_context() == S_CTX_ALLOCATOR) forget_enclosing_job();
    return declare_options(handle);
}

int dispatch(Hook hook, spank_t handle) {
    for (const auto part : {memory_hook, mpi_hook, options_hook}) {
        if (const int status = guarded([&] { return part(hook, handle); })) return status;
    }
    return ESPANK_SUCCESS;
}

}  // namespace

#define ESPALIER_HOOK(name)                                                             \
    extern "C" int slurm_spank_##name(spank_t handle, int /*argc*/, char* /*argv*/[]) { \
        return dispatch(Hook::name, handle);                                            \
    }

ESPALIER_HOOK(init)
ESPALIER_HOOK(init_post_opt)
ESPALIER_HOOK(local_user_init)
ESPALIER_HOOK(user_init)
ESPALIER_HOOK(task_init_privileged)
ESPALIER_HOOK(task_init)
ESPALIER_HOOK(task_post_fork)
ESPALIER_HOOK(task_exit)
ESPALIER_HOOK(exit)
