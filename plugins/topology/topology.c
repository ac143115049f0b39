// SPDX-License-Identifier: GPL-2.0-or-later
// Built once for each stock topology plugin that is shadowed.

#include "slurm/shadow/entry_points.h"
#include "slurm/shadow/shadow.h"

ESP_SHADOW("topology", TOPOLOGY_NAME, TOPOLOGY_ID)
ESP_TOPOLOGY_ENTRY_POINTS(ESP_FORWARD)
ESP_TOPOLOGY_VARIABLES
