// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/slurm_job.hpp"

namespace espalier::controller {

// An earlier run, or an earlier task of the same array, may have left an order.
void withdraw_order(esp_job* job);

// Tells a job that has just been given its nodes their tree order, if its ranks are to follow it.
// In mode observe, it only logs that.
void export_order(const SlurmJob& job);

}  // namespace espalier::controller
