// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/span_wait.hpp"

// Slices hold for as long as a job waits, also after its span has lapsed.

namespace espalier {

struct SliceQuery {
    const Slices& slices;
    bool may_take_busy_cores = false;  // to share them, or to suspend their jobs
};

// As decide_span(), for a job that may have slices too.
SpanVerdict decide_slices_and_span(const SliceQuery& slices, const SpanQuery& span, Trials& trials);

}  // namespace espalier
