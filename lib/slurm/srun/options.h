// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// For the files of this folder.

#include "config.h"

#include <dlfcn.h>

#include "slurm/release.h"
#include "src/common/slurm_opt.h"

// Not linked by name: slurmstepd loads this plugin too, and has no such variable.
static inline slurm_opt_t* options(void) {
    return dlsym(RTLD_DEFAULT, "opt");
}

// The structure that has the command's argc and argv.
#if ESP_SINCE(23, 2)
#define COMMAND_IN(opt) (opt)
#else
#define COMMAND_IN(opt) ((opt)->srun_opt)
#endif
