// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <slurm/slurm_version.h>

// From 23.11 the topology plugin chooses a job's nodes; before, the select plugin did.
#define ESP_HOOK_IN_TOPOLOGY (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 0))
