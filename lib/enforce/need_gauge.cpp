// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/need_gauge.hpp"

#include <algorithm>

namespace espalier::enforce {

void NeedGauge::add(const Sample& sample) {
    // A file that was growing may have grown on and been deleted since.
    const auto most_cache = std::max(sample.cache, cache_ + 2 * cache_growth_);
    if (sample.peak > peak_ && sample.peak > most_cache) {
        need_ = std::max(need_, sample.peak - most_cache);
    }
    need_ = std::max(need_, sample.held);
    peak_ = std::max({peak_, sample.peak, need_});
    cache_growth_ = sample.cache - std::min(sample.cache, cache_);
    cache_ = sample.cache;
}

}  // namespace espalier::enforce
