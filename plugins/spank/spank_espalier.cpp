// SPDX-License-Identifier: GPL-2.0-or-later
#include <slurm/slurm_version.h>

#include "spank/boundary.hpp"
#include "spank/submit_options.hpp"

using namespace espalier;
using namespace espalier::spank;

// In C++, SPANK_PLUGIN() gives these constants internal linkage, which hides them from Slurm.
extern "C" const char plugin_name[] = "espalier";
extern "C" const char plugin_type[] = "spank";
extern "C" const unsigned int plugin_version = SLURM_VERSION_NUMBER;

extern "C" int slurm_spank_init(spank_t handle, int /*argc*/, char* /*argv*/[]) {
    return guarded([&] {
        if (spank_context() == S_CTX_ALLOCATOR) forget_enclosing_job();
        return declare_options(handle);
    });
}

extern "C" int slurm_spank_init_post_opt(spank_t handle, int /*argc*/, char* /*argv*/[]) {
    return guarded([&] { return on_submit_side() ? pass_options_on(handle) : Result<void>{}; });
}
