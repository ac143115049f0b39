// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "enforce/kernel_text.hpp"

namespace espalier::enforce {

// The most that a job has needed on a node, which is its usage without file cache. The kernel keeps
// only a peak that includes the cache, so this comes from samples, and from that peak for the time
// between them.
class NeedGauge {
public:
    // To be read in this order.
    struct Sample {
        Bytes peak = 0;
        Bytes held = 0;
        Bytes cache = 0;
    };

    void add(const Sample& sample);

    // The job has met its limit with nothing left to drop.
    void exhaust() { need_ = peak_; }

    Bytes need() const { return need_; }
    Bytes peak() const { return peak_; }

private:
    Bytes need_ = 0;
    Bytes peak_ = 0;
    Bytes cache_ = 0;
    Bytes cache_growth_ = 0;
};

}  // namespace espalier::enforce
