// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>

namespace espalier::controller {

// Slurm schedules when something happens, and otherwise once a minute. The end of a span's wait
// is nothing that it knows of, so a sleeping thread tells it.
void wake_scheduler_at(std::time_t when);

void stop_alarm();

}  // namespace espalier::controller
