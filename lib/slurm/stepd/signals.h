// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "slurm/handles.h"

ESP_BEGIN_C

// In slurmstepd: whether a signal for a step goes to its tasks' descendants too.
bool esp_step_signals_descendants(void);

ESP_END_C
