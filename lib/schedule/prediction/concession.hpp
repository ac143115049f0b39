// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/prediction/load.hpp"
#include "schedule/prediction/plain_job.hpp"

namespace espalier {

// For a job that has no room now: options of `espalier update` that give it some, and take away
// nothing that it could keep. Empty if there are none.
std::string concession_for_room(const Cluster& cluster, const Load& load, const PlainJob& job);

}  // namespace espalier
