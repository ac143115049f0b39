// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/slice_wait.hpp"

#include "schedule/gentle_start.hpp"

namespace espalier {
namespace {

// Answers each trial in slices, and finds out whether they alone hold the job back.
class SlicedTrials : public Trials {
public:
    SlicedTrials(Trials& trials, const SliceQuery& slices, const SpanQuery& job)
        : trials_(trials), job_(job), may_disturb_(job.can_preempt || slices.may_take_busy_cores) {}

    Outcome run(const Trial& trial) override {
        if (trial.question == Question::start_ever) return trials_.run(trial);
        return trial.question == Question::start_now ? start(trial) : plan(trial);
    }

    std::time_t now() const override { return trials_.now(); }

    // On which the job could start now without its slices; unset if it could not, or can with them.
    std::optional<unsigned> level_without() const { return level_without_; }

private:
    static Trial unsliced(Trial trial) {
        trial.without_slices = true;
        trial.exact_up_to_level = 0;
        return trial;
    }

    void note(const Trial& trial, const Outcome& loose, bool starts) {
        if (trial.max_level != unlimited) return;
        const bool is_held_back = loose.fits && !starts && loose.level != unlimited;
        level_without_ = is_held_back ? std::optional(loose.level) : std::nullopt;
    }

    Outcome start(const Trial& trial) {
        if (!may_disturb_) {
            const auto sliced = trials_.run(trial);
            note(trial, sliced.fits ? sliced : trials_.run(unsliced(trial)), sliced.fits);
            return sliced;
        }
        const auto loose = start_loosely(trials_, unsliced(trial), job_.can_preempt);
        const auto sliced = loose.outcome.fits ? start_tightly(trials_, trial, loose) : Outcome{};
        note(trial, loose.outcome, sliced.fits);
        return sliced;
    }

    Outcome plan(Trial trial) {
        if (job_.can_preempt && trial.may_preempt) {
            trial.may_preempt =
                start({.question = Question::start_now, .max_level = trial.max_level}).fits;
            return trials_.run(trial);
        }
        if (!job_.is_backfill || trial.max_level != unlimited) return trials_.run(trial);
        auto at_once = unsliced(trial);
        at_once.only_of_the_present = true;
        auto loose = trials_.run(at_once);
        const auto sliced = trials_.run(trial);
        loose.fits &= loose.start <= now();
        note(trial, loose, sliced.fits && sliced.start <= now());
        return sliced;
    }

    Trials& trials_;
    const SpanQuery& job_;
    bool may_disturb_;
    std::optional<unsigned> level_without_;
};

}  // namespace

SpanVerdict decide_slices_and_span(const SliceQuery& slices, const SpanQuery& span,
                                   Trials& trials) {
    if (slices.slices.empty()) return decide_span(span, trials);
    SlicedTrials sliced(trials, slices, span);
    auto verdict = decide_span(span, sliced);
    const bool has_failed_to_start = span.question == Question::start_now && !verdict.fits;
    const bool is_told = has_failed_to_start || span.is_backfill;
    if (is_told &&
        (sliced.level_without() || (has_failed_to_start && span.span.kind == Span::Kind::none))) {
        verdict.waits_though_lapsed = false;
        verdict.waiting = {.level = std::nullopt,
                           .level_now = sliced.level_without(),
                           .until = std::nullopt,
                           .slices = slices.slices};
    }
    return verdict;
}

}  // namespace espalier
