// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/timeline/planning.hpp"

#include <algorithm>

namespace espalier {
namespace {

// The steps after which _will_run_test() in cons_tres tests a job that waits. It counts time from
// the half minute after the first end that matters. A window always takes in one more job that
// matters, however late that ends, and closes when the very next job ends outside it.
class Windows {
public:
    Windows(FitSearch& search, std::size_t first_step, std::size_t last_step, std::time_t growth)
        : search_(search), step_(first_step), last_step_(last_step), growth_(growth) {}

    // The last step of the next window; unset if no job that matters is left.
    std::optional<std::size_t> next() {
        std::optional<std::size_t> last_taken;
        while (step_ < last_step_) {
            if (!search_.matters(++step_)) continue;
            last_taken = step_;
            if (origin_ == 0) origin_ = (end_of(step_) / first_width + 1) * first_width;
            if (step_ < last_step_ && end_of(step_ + 1) > origin_ + width_) {
                widen_until(end_of(step_ + 1));
                break;
            }
        }
        return last_taken;
    }

private:
    static constexpr std::time_t first_width = 30;

    std::time_t end_of(std::size_t step) const { return search_.prospect().departure(step).end; }

    void widen_until(std::time_t time) {
        if (growth_ > 0) width_ += (time - origin_ - width_ + growth_ - 1) / growth_ * growth_;
        while (origin_ + width_ < time) width_ *= 2;
    }

    FitSearch& search_;
    std::size_t step_;
    std::size_t last_step_;
    std::time_t growth_;
    std::time_t origin_ = 0;
    std::time_t width_ = first_width;
};

tl::unexpected<NoPlan> no_fit_by(FitSearch& search, std::size_t last_step) {
    return tl::unexpected(search.slurm_may_differ(last_step) ? NoPlan::unsure : NoPlan::hopeless);
}

// `fit` is the first, and `end_of_window` the step at which Slurm would find that the job fits.
Plan earliest_as_low(FitSearch& search, FitSearch::Fit fit, std::size_t end_of_window) {
    const auto& prospect = search.prospect();
    const auto with_ties = [&](std::size_t step) {
        return std::min(end_of_window, prospect.step_at(prospect.departure(step).end));
    };
    if (fit.level > 1 && fit.step < end_of_window) {
        const auto level = search.level_at(end_of_window, search.span()).value_or(fit.level);
        if (level < fit.level) fit = search.first_fit(fit.step, end_of_window, level).value_or(fit);
    }
    return {.step = with_ties(fit.step), .max_level = fit.level, .end_of_window = end_of_window};
}

}  // namespace

tl::expected<Plan, NoPlan> plan_start(FitSearch& search, const LookAhead& look_ahead) {
    const auto& prospect = search.prospect();
    // After the present, Slurm tries the job with all gone that it need not wait for.
    const auto at_once =
        look_ahead.from ? prospect.step_at(*look_ahead.from - 1) : prospect.preemptable_count();
    const bool tests_at_once = look_ahead.from || at_once > 0;
    if (!look_ahead.tests_present && !tests_at_once) return tl::unexpected(NoPlan::hopeless);
    const auto last = !look_ahead.waits  ? at_once
                      : look_ahead.until ? std::max(at_once, prospect.step_at(*look_ahead.until))
                                         : prospect.last_step();

    const auto fit = search.first_fit(look_ahead.tests_present ? 0 : at_once, last, search.span());
    if (!fit) return no_fit_by(search, last);
    if (fit->step == 0) return Plan{.step = 0, .max_level = search.span()};
    if (fit->step <= at_once) {
        if (look_ahead.tests_present && search.slurm_may_differ(0))
            return tl::unexpected(NoPlan::unsure);
        return Plan{.step = at_once, .max_level = search.span()};
    }

    Windows windows(search, at_once, last, look_ahead.window_growth);
    auto tested_in_vain = at_once;
    auto end_of_window = windows.next();
    for (; end_of_window && *end_of_window < fit->step; end_of_window = windows.next())
        tested_in_vain = *end_of_window;
    if (!end_of_window || search.slurm_may_differ(tested_in_vain))
        return tl::unexpected(NoPlan::unsure);
    const auto with_ties = prospect.step_at(prospect.departure(fit->step).end);
    return earliest_as_low(search, *fit,
                           look_ahead.plans_for_end_of_window ? *end_of_window : with_ties);
}

tl::expected<std::size_t, NoPlan> count_to_preempt(FitSearch& search) {
    const auto last = search.prospect().preemptable_count();
    const auto fit = search.first_fit(0, last, search.span());
    if (!fit) return no_fit_by(search, last);
    if (fit->step > 0 && search.slurm_may_differ(fit->step - 1))
        return tl::unexpected(NoPlan::unsure);
    return fit->step;
}

}  // namespace espalier
