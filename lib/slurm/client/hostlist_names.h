// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "slurm/handles.h"

ESP_BEGIN_C

// Calls `add` for each name of a hostlist, in its order. For plugins only: libslurm alone lacks the
// calls that do so in linear time.
void esp_each_host(const char* hostlist, void (*add)(void* context, const char* name),
                   void* context);

ESP_END_C
