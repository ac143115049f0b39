// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/span_wait.hpp"

#include <algorithm>

#include "schedule/gentle_start.hpp"

namespace espalier {
namespace {

// In this file, "loose" is how the job fares without its span, and "tight" how it fares with it.
class SpanDecision {
public:
    SpanDecision(const SpanQuery& query, Trials& trials)
        : query_(query),
          trials_(trials),
          now_(trials.now()),
          verdict_{.wait_began = query.wait_began} {}

    SpanVerdict decide() && {
        verdict_.fits = fits();
        return verdict_;
    }

private:
    bool fits() {
        const auto& span = query_.span;
        if (span.kind == Span::Kind::none) return fits_loosely();
        if (has_lapsed()) {
            verdict_.waits_though_lapsed = !fits_loosely();
            return !verdict_.waits_though_lapsed;
        }
        limit_ = span.kind == Span::Kind::level ? span.level : best_level();
        if (limit_ == unlimited) return fits_loosely();
        verdict_.wake_at = lapse();
        return query_.question == Question::start_now ? start_or_wait() : plan();
    }

    bool fits_loosely() { return trials_.run({.question = query_.question}).fits; }
    std::optional<std::time_t> lapse() const { return lapse_of(query_.span, verdict_.wait_began); }

    bool has_lapsed() const {
        const auto when = lapse();
        return when && *when <= now_;
    }

    unsigned best_level() {
        return trials_.run({.question = Question::start_ever, .on_nodes_in_service = true}).level;
    }

    struct Start {
        bool is_within_span = false;
        Outcome loose;
    };

    // Within the span only if that disturbs no more jobs than starting without it would.
    Start try_to_start() {
        const auto loose =
            start_loosely(trials_, {.question = Question::start_now, .exact_up_to_level = limit_},
                          query_.can_preempt);
        const auto& outcome = loose.outcome;
        if (!outcome.fits || outcome.level <= limit_)
            return {.is_within_span = outcome.fits, .loose = outcome};
        const auto tight =
            start_tightly(trials_, {.question = Question::start_now, .max_level = limit_}, loose);
        return {.is_within_span = tight.fits, .loose = outcome};
    }

    bool start_or_wait() {
        const auto [is_within_span, loose] = try_to_start();
        if (is_within_span) return true;
        if (!loose.fits) {
            verdict_.waiting = {.level = limit_, .level_now = std::nullopt, .until = lapse()};
            return false;
        }
        hold_back(loose.level);
        return has_lapsed() && fits_loosely();  // a wait of 0
    }

    // The span alone keeps the job from starting.
    void hold_back(unsigned level_now) {
        verdict_.wait_began = verdict_.wait_began.value_or(now_);
        verdict_.wake_at = lapse();
        verdict_.waiting = {
            .level = limit_,
            .level_now = level_now == unlimited ? std::nullopt : std::optional(level_now),
            .until = lapse()};
    }

    // The job starts when its span can be met or when it lapses, whichever comes first.
    bool plan() {
        const bool may_preempt = query_.can_preempt && try_to_start().is_within_span;
        const auto& wait = query_.span.wait;
        // A span that never lapses needs the loose plan only to say that it holds the job back.
        const auto loose = trials_.run({.question = Question::start_when,
                                        .only_of_the_present = !wait,
                                        .exact_up_to_level = wait ? unlimited : limit_});
        if (!loose.fits && wait) return false;
        if (loose.fits && loose.level <= limit_ && (may_preempt || loose.victims == 0)) return true;
        now_ = trials_.now();  // not before the stamp of a start "now"
        const bool could_start = loose.fits && loose.start <= now_;
        const auto latest_start = wait ? std::optional(start_at_lapse(loose)) : std::nullopt;
        const auto tight = trials_.run({.question = Question::start_when,
                                        .max_level = limit_,
                                        .may_preempt = may_preempt,
                                        .latest_start = latest_start});
        now_ = trials_.now();
        if (tight.fits && tight.start <= now_) return true;
        if (could_start && query_.is_backfill) hold_back(loose.level);
        return wait ? plan_for_span_or_lapse(tight, loose) : tight.fits;
    }

    // An estimate holds no nodes, and takes running jobs at their time limits.
    std::time_t start_at_lapse(const Outcome& loose) const {
        const auto wait_begins = query_.is_backfill ? now_ : loose.start;
        return std::max(loose.start,
                        lapse().value_or(lapse_of(query_.span, wait_begins).value_or(0)));
    }

    // Backfill's _attempt_backfill() keeps later jobs off the nodes of our answer, and off no
    // others. If we answered with nodes within the span that come free in an hour, later jobs would
    // take every other node as it came free. The span would then never be the only thing in the
    // job's way, its wait would never begin, and it would be delayed by far more than that wait.
    //
    // So the answer is within the span only if that start comes before the span could lapse. At the
    // earliest that is a whole wait from now, since running jobs may end at any moment. Otherwise
    // the answer is the plan without the span, put off until the lapse if that is known.
    bool plan_for_span_or_lapse(const Outcome& tight, const Outcome& loose) {
        const auto at_lapse = start_at_lapse(loose);
        if (tight.fits && tight.start <= at_lapse) return true;
        if (!fits_loosely()) return false;
        if (lapse() || !query_.is_backfill) verdict_.start = at_lapse;
        return true;
    }

    const SpanQuery& query_;
    Trials& trials_;
    std::time_t now_;
    unsigned limit_ = unlimited;
    SpanVerdict verdict_;
};

}  // namespace

SpanVerdict decide_span(const SpanQuery& query, Trials& trials) {
    return SpanDecision(query, trials).decide();
}

std::optional<std::time_t> lapse_of(const Span& span, std::optional<std::time_t> wait_began) {
    if (!span.wait || !wait_began) return std::nullopt;
    return *wait_began + span.wait->count();
}

unsigned lasting_limit(const Span& span) {
    return span.kind == Span::Kind::level && !span.wait ? span.level : unlimited;
}

}  // namespace espalier
