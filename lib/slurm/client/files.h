// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Which files this Slurm reads and loads, for the command that checks them.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "slurm/release.h"

static inline bool esp_reads_topology_yaml(void) {
    return ESP_SEVERAL_TOPOLOGIES;
}

static inline bool esp_loads_plugin_built_for(uint32_t version) {
    return version == SLURM_VERSION_NUMBER;
}

// The file of Espalier's shadow for a cluster with no topology. Null if this Slurm needs none,
// and then it needs none for a tree either.
static inline const char* esp_plain_topology_shadow(void) {
    return ESP_HOOK_IN_TOPOLOGY ? "topology_" ESP_PLAIN_TOPOLOGY ".so" : NULL;
}
