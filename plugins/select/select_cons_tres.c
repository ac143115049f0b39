// SPDX-License-Identifier: GPL-2.0-or-later
#include <slurm/slurm.h>

#include "slurm/shadow/entry_points.h"
#include "slurm/shadow/shadow.h"

// Slurm puts the id into messages and saved state, so it must be the stock plugin's.
ESP_SHADOW("select", "cons_tres", SELECT_PLUGIN_CONS_TRES)
ESP_SELECT_ENTRY_POINTS(ESP_FORWARD)
