// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <slurm/slurm_version.h>

#define ESP_SINCE(year, month) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

// From 23.11 the topology plugin chooses a job's nodes; before, the select plugin did.
#define ESP_HOOK_IN_TOPOLOGY ESP_SINCE(23, 11)

// In a tree, 22.05 takes no heavier node, and boots none, just to reach the top of a node range.
#define ESP_RANGE_STAYS_LIGHT (!ESP_SINCE(23, 2))

// From 24.05 a node may keep cores for jobs with GPUs.
#define ESP_RESTRICTS_CORES ESP_SINCE(24, 5)

// From 25.05 each partition may have a topology of its own, by topology.yaml.
#define ESP_SEVERAL_TOPOLOGIES ESP_SINCE(25, 5)

// The stock topology plugin of a site that has no topology.
#if ESP_SEVERAL_TOPOLOGIES
#define ESP_PLAIN_TOPOLOGY "flat"
#else
#define ESP_PLAIN_TOPOLOGY "default"
#endif
