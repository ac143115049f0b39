// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/trials.hpp"

// A span or slices never make a job disturb others more than it would without them. So the job is
// first tried loosely, which is without, and then tightly.

namespace espalier {

struct LooseStart {
    Outcome outcome;
    bool preempts = false;
};

// It preempts only if it has to.
LooseStart start_loosely(Trials& trials, Trial loose, bool can_preempt);

// Does not fit if it would preempt more jobs than `loose`, or share cores where that need not.
Outcome start_tightly(Trials& trials, Trial tight, const LooseStart& loose);

}  // namespace espalier
