// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/scheduling.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "controller/alarm.hpp"
#include "controller/job_fields.hpp"
#include "controller/trials.hpp"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

// The limit that a job can never get round by waiting.
unsigned lasting_limit(const Span& span) {
    return span.kind == Span::Kind::level && !span.wait ? span.level : unlimited;
}

// Slurm tests a job under each QOS and reservation that it may have, and on its preferred nodes
// before the others. But it refuses or holds the job if any one of these can never do.
bool fits_in_another_way(esp_job_test* test, const JobNotes& notes, const SiteState& site) {
    if (esp_job_can_do_without_reservation(notes.job())) return fits_without_espalier(test);
    const std::string_view own_qos = esp_job_read_traits(notes.job()).qos;
    const std::string_view names = esp_job_qos_names(notes.job());
    const bool preferring = esp_test_is_of_preferred_nodes(test);
    if (names.empty() && !preferring) return false;
    return std::ranges::any_of(split(names.empty() ? own_qos : names, ','), [&](auto qos) {
        const auto pool = notes.membership_with(qos);
        return pool && Trials(test, notes, *pool, site)
                           .run({.question = ESP_START_EVER,
                                 .max_level = lasting_limit(notes.span()),
                                 .without_preference = preferring})
                           .fits;
    });
}

class JobTest {
public:
    JobTest(esp_job_test* test, JobNotes& notes, Trials& trials, const SiteState& site)
        : test_(test), notes_(notes), trials_(trials), site_(site), now_(std::time(nullptr)) {}

    bool decide() {
        const auto question = esp_test_question(test_);
        const auto& span = notes_.span();
        if (esp_job_is_pending(notes_.job())) notes_.note_queued();
        if (question == ESP_START_EVER) return can_ever_start();
        if (!notes_.has_span()) return run({question}).fits;
        if (lapsed()) {
            const bool fits = run({question}).fits;
            if (!fits) notes_.note_lapsed();
            return fits;
        }
        limit_ = span.kind == Span::Kind::level ? span.level : best_level();
        if (limit_ == unlimited) return run({question}).fits;
        if (const auto deadline = notes_.deadline()) wake_scheduler_at(*deadline);
        return question == ESP_START_NOW ? start_or_wait() : plan();
    }

private:
    Outcome run(const Trial& trial) { return trials_.run(trial); }

    bool can_ever_start() {
        const auto limit = lasting_limit(notes_.span());
        const bool restricted = trials_.view().hides_anything() || limit != unlimited;
        if (!run({ESP_START_EVER, limit}).fits) {
            if (!restricted || !fits_without_espalier(test_)) return false;
            if (!fits_in_another_way(test_, notes_, site_)) {
                notes_.note_unfit(why_unfit(limit != unlimited));
                return false;
            }
        }
        notes_.note_fit();
        return true;
    }

    std::string why_unfit(bool has_hard_span) const {
        const auto& view = trials_.view();
        if (!view.hides_anything()) return "the job does not fit within its span";
        // The remedy is left out, since a semicolon starts the comment's options.
        if (const auto fit = view.check_fit(notes_); !fit)
            return std::string(split(fit.error().message, ';').front());
        return "the job does not fit " + view.describe(notes_) +
               (has_hard_span ? " within its span" : "");
    }

    bool lapsed() const {
        const auto deadline = notes_.deadline();
        return deadline && *deadline <= now_;
    }

    unsigned best_level() {
        return run({.question = ESP_START_EVER, .on_nodes_in_service = true}).level;
    }

    // Starts the job within its span if that disturbs no more jobs than starting without would.
    // Otherwise `loose` is how it could have started.
    bool start_within_span(Outcome& loose) {
        bool may_preempt = false;
        loose = run({.question = ESP_START_NOW, .may_preempt = false});
        if (!loose.fits && esp_test_can_preempt(test_)) {
            may_preempt = true;
            loose = run({ESP_START_NOW});
        }
        if (!loose.fits || loose.level <= limit_) return loose.fits;
        const auto tight =
            run({ESP_START_NOW, limit_, may_preempt, may_preempt ? unlimited : loose.offers});
        return tight.fits && tight.victims <= loose.victims;
    }

    bool start_or_wait() {
        Outcome loose{};
        if (start_within_span(loose)) return true;
        if (!loose.fits) {
            notes_.note_waiting(limit_, std::nullopt);
            return false;
        }
        held_back(loose.level);
        return lapsed() && run({ESP_START_NOW}).fits;
    }

    // The span alone keeps the job from starting.
    void held_back(unsigned level_now) {
        if (notes_.span().wait) notes_.begin_wait(now_);
        if (const auto deadline = notes_.deadline()) wake_scheduler_at(*deadline);
        notes_.note_waiting(limit_,
                            level_now == unlimited ? std::nullopt : std::optional(level_now));
    }

    // The job starts when its span can be met or when it lapses, whichever comes first.
    bool plan() {
        Outcome ignored{};
        const bool may_preempt = esp_test_can_preempt(test_) && start_within_span(ignored);
        const auto loose = run({ESP_START_WHEN});
        if (!loose.fits) return false;
        if (loose.level <= limit_ && (may_preempt || loose.victims == 0)) return true;
        const auto tight = run({ESP_START_WHEN, limit_, may_preempt});
        // Slurm stamps "now" with its own, later reading of the clock.
        now_ = std::time(nullptr);
        if (tight.fits && tight.start <= now_) return true;
        if (loose.start <= now_ && esp_test_is_backfill(test_)) held_back(loose.level);

        const auto wait = notes_.span().wait;
        if (!wait) return tight.fits;
        // While Slurm holds nodes for the span, later jobs take those that the job could have had
        // without it. So backfill plans for the span only if that is sure to be within the wait,
        // however early running jobs end. Until the wait has begun, it otherwise plans as without.
        const bool estimating = !esp_test_is_backfill(test_);
        const auto deadline = notes_.deadline();
        const auto lapse = std::max(
            loose.start, deadline.value_or((estimating ? loose.start : now_) + wait->count()));
        if (tight.fits && tight.start <= lapse) return true;
        if (!run({ESP_START_WHEN}).fits) return false;
        if (deadline || estimating) esp_test_set_start(test_, lapse);
        return true;
    }

    esp_job_test* test_;
    JobNotes& notes_;
    Trials& trials_;
    const SiteState& site_;
    std::time_t now_;
    unsigned limit_ = unlimited;
};

}  // namespace

bool test_job(esp_job_test* test, JobNotes& notes, const SiteState& site) {
    const auto pool = notes.membership();
    Trials trials(test, notes, pool.value_or(std::nullopt), site);
    if (site.policy.mode == Mode::observe) return trials.observe();
    if (!pool) {
        if (*esp_job_qos_names(notes.job()) != 0 && fits_in_another_way(test, notes, site))
            return esp_test_question(test) == ESP_START_EVER;
        notes.note_unfit(pool.error());
        return false;
    }
    if (!JobTest(test, notes, trials, site).decide()) return false;
    // Nodes that backfill held for a member would be closed to all other jobs.
    return !(esp_test_is_backfill(test) && must_yield(notes, site) &&
             esp_test_start(test) > std::time(nullptr));
}

}  // namespace espalier::controller
