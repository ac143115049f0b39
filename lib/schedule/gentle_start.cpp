// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/gentle_start.hpp"

#include <algorithm>

namespace espalier {

LooseStart start_loosely(Trials& trials, Trial loose, bool can_preempt) {
    auto harmless = loose;
    harmless.may_preempt = false;
    const auto outcome = trials.run(harmless);
    if (outcome.fits || !can_preempt || !loose.may_preempt) return {.outcome = outcome};
    loose.exact_up_to_level = unlimited;  // the victims depend on the very nodes
    return {.outcome = trials.run(loose), .preempts = true};
}

Outcome start_tightly(Trials& trials, Trial tight, const LooseStart& loose) {
    tight.may_preempt = loose.preempts;
    if (!loose.preempts) tight.max_offers = std::min(tight.max_offers, loose.outcome.offers);
    const auto outcome = trials.run(tight);
    return outcome.victims <= loose.outcome.victims ? outcome : Outcome{};
}

}  // namespace espalier
