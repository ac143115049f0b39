// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/scheduling.hpp"

#include <algorithm>
#include <utility>

#include "compat/job.h"
#include "controller/alarm.hpp"
#include "controller/log.hpp"
#include "controller/narrowing.hpp"
#include "policy/comment.hpp"

namespace espalier::controller {
namespace {

// Slurm starts a job on the thread that has just tested it. Logging only then keeps the many
// tests of a waiting job out of the log.
struct LastTest {
    const esp_job* job = nullptr;
    bool inexact = false;
    bool widened = false;
    std::optional<Footprint> observed;
};
thread_local LastTest last_test;

class JobTest {
public:
    JobTest(esp_job_test* test, JobNotes& notes, const SiteState& site)
        : test_(test), notes_(notes), site_(site), now_(std::time(nullptr)) {
        const bool ours = (notes.rules().enabled || notes.has_span()) &&
                          !esp_job_layout_is_dictated(notes.job(), notes.has_span());
        style_ = ours ? Narrowing::Style::solve : Narrowing::Style::confine;
    }

    bool observe() {
        const auto question = esp_test_question(test_);
        const bool worth_it = question == ESP_START_NOW && style_ == Narrowing::Style::solve;
        style_ = worth_it ? Narrowing::Style::observe : Narrowing::Style::confine;
        return run({question}).fits;
    }

    bool decide() {
        const auto question = esp_test_question(test_);
        const auto& span = notes_.span();
        if (esp_job_is_pending(notes_.job())) notes_.note_queued();
        if (!notes_.has_span()) return run({question}).fits;
        if (question == ESP_START_EVER) {
            const bool forever = span.kind == Span::Kind::level && !span.wait;
            return run({question, forever ? span.level : unlimited}).fits;
        }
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
    struct Trial {
        esp_question question;
        unsigned max_level = unlimited;
        bool may_preempt = true;
        unsigned max_offers = unlimited;
        bool on_nodes_in_service = false;
    };

    struct Outcome : esp_outcome {
        unsigned level = unlimited;
        unsigned offers = 0;
    };

    Outcome run(const Trial& trial) { return run(trial, style_); }

    Outcome run(const Trial& trial, Narrowing::Style style) {
        Narrowing narrowing(
            site_.fabric,
            {style, {notes_.rules().weights == Weights::first, trial.max_level}, trial.max_offers});
        Outcome outcome{
            narrowing.run(test_, {trial.question, trial.may_preempt, trial.on_nodes_in_service})};
        const auto& report = narrowing.report();
        // Slurm took the nodes and then could not lay the job out on them; on its own it may.
        if (!outcome.fits && report.narrowed && style == Narrowing::Style::solve) {
            outcome = run(trial, Narrowing::Style::confine);
            last_test.widened = true;
            return outcome;
        }
        last_test = {notes_.job(), report.solved && !report.solved->exact, report.widened, {}};
        if (style == Narrowing::Style::observe && report.solved) {
            last_test.observed = site_.fabric.footprint(report.solved->nodes);
        }
        outcome.offers = report.offers;
        if (outcome.fits && notes_.has_span()) {
            const auto footprint = site_.fabric.footprint(node_list(esp_test_chosen_nodes(test_)));
            if (footprint) outcome.level = footprint->level;
        }
        return outcome;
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
        const auto lapse =
            std::max(loose.start, notes_.deadline().value_or(loose.start + wait->count()));
        if (tight.fits && tight.start <= lapse) return true;
        if (!run({ESP_START_WHEN}).fits) return false;
        esp_test_set_start(test_, lapse);
        return true;
    }

    esp_job_test* test_;
    JobNotes& notes_;
    const SiteState& site_;
    std::time_t now_;
    Narrowing::Style style_;
    unsigned limit_ = unlimited;
};

void log_observation(const Footprint& would, const JobNotes& notes, const SiteState& site) {
    const auto& names = site.policy.levels;
    const auto actual = site.fabric.footprint(node_list(esp_job_nodes(notes.job())));
    const auto got = actual ? describe(*actual, site.fabric, names) : "separate fabrics";
    const auto& span = notes.span();
    if (span.kind == Span::Kind::level && would.level > span.level) {
        log(ESP_LOG_INFO, "observe: JobId={} got {}; it would have waited for --span={}",
            esp_job_id(notes.job()), got, format_span(span, names));
    } else if (const auto better = describe(would, site.fabric, names); better != got) {
        log(ESP_LOG_INFO, "observe: JobId={} got {}; it would have got {}", esp_job_id(notes.job()),
            got, better);
    }
}

}  // namespace

bool test_job(esp_job_test* test, JobNotes& notes, const SiteState& site) {
    JobTest job_test(test, notes, site);
    return site.policy.mode == Mode::observe ? job_test.observe() : job_test.decide();
}

void log_start(const JobNotes& notes, const SiteState& site) {
    const auto test = std::exchange(last_test, {});
    if (test.job != notes.job()) return;
    if (test.observed) {
        log_observation(*test.observed, notes, site);
    } else if (test.widened) {
        log(ESP_LOG_INFO, "JobId={}: Slurm turned the best nodes down, and chose among more",
            esp_job_id(notes.job()));
    } else if (test.inexact) {
        log(ESP_LOG_INFO,
            "JobId={}: the search reached its bound on steps; the level is the lowest, but a "
            "cheaper set may exist on it",
            esp_job_id(notes.job()));
    }
}

}  // namespace espalier::controller
