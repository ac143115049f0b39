// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/trials.hpp"

#include <utility>

#include "controller/books.hpp"
#include "controller/job_fields.hpp"
#include "controller/log.hpp"
#include "job/comment.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/job.h"
#include "slurm/controller/topologies.h"

namespace espalier::controller {
namespace {

using Shape = JobView::Shape;
using Style = Narrowing::Style;

// Slurm starts a job on the thread that has just tested it. Logging only then keeps the many
// tests of a waiting job out of the log.
struct LastTest {
    const esp_job* job = nullptr;
    bool inexact = false;
    bool widened = false;
    std::optional<Footprint> observed;
};
thread_local LastTest last_test;

Shape shape_of(const esp_job_test* test, const JobNotes& notes) {
    const auto wholeness = notes.wholeness();
    const bool whole = wholeness == Wholeness::always ||
                       (wholeness == Wholeness::on_several_nodes && esp_test_max_nodes(test) > 1);
    return whole ? Shape::whole_nodes : Shape::as_asked;
}

// Those that Slurm alone would let the job join. A job that it may suspend is no obstacle.
std::vector<std::uint32_t> closed_jobs_in_reach(esp_job_test* test, const SiteState& site) {
    std::vector<std::uint32_t> ids;
    if (esp_test_question(test) == ESP_START_EVER) return ids;
    const auto& closed = closed_jobs(site);
    for (const auto id : esp_test_may_take_busy_cores(test) ? closed.all : closed.with_idle_cores) {
        if (!esp_test_may_suspend(test, id)) ids.push_back(id);
    }
    return ids;
}

void log_observation(const Footprint& would, const JobNotes& notes, const SiteState& site) {
    const auto& names = site.policy.levels;
    const auto actual = notes.fabric().footprint(node_list(esp_job_nodes(notes.job())));
    const auto got = actual ? describe(*actual, notes.fabric(), names) : "separate fabrics";
    const auto& span = notes.span();
    if (span.kind == Span::Kind::level && would.level > span.level) {
        log(ESP_LOG_INFO, "observe: JobId={} got {}; it would have waited for --span={}",
            esp_job_id(notes.job()), got, format_span(span, names));
    } else if (const auto better = describe(would, notes.fabric(), names); better != got) {
        log(ESP_LOG_INFO, "observe: JobId={} got {}; it would have got {}", esp_job_id(notes.job()),
            got, better);
    }
}

void log_observed_terms(const JobNotes& notes, const SiteState& site) {
    const auto id = esp_job_id(notes.job());
    const auto pool = notes.membership().value_or(std::nullopt);
    if (const JobView view(notes, pool, Shape::as_asked, site); view.hides_anything()) {
        log(ESP_LOG_INFO, "observe: JobId={} would have had to fit {}", id, view.describe(notes));
    }
    if (notes.gets_whole_nodes())
        log(ESP_LOG_INFO, "observe: JobId={} would have got whole nodes", id);
}

}  // namespace

Trials::Trials(esp_job_test* test, const JobNotes& notes, Membership pool, const SiteState& site)
    : test_(test),
      notes_(notes),
      view_(notes, pool, shape_of(test, notes), site, closed_jobs_in_reach(test, site)),
      fabric_(&notes.fabric()),
      only_of_the_present_(esp_test_is_backfill(test) && must_yield(notes, site)) {
    const bool whole = shape_of(test, notes) == Shape::whole_nodes;
    if (whole && notes.wholeness() == Wholeness::on_several_nodes &&
        esp_test_min_nodes(test) <= 1) {
        one_node_view_.emplace(notes, pool, Shape::one_shared_node, site, view_.closed());
    }
    if (view_.may_leave_its_pool() && !view_.takes_all_cores() &&
        (!view_.closed().empty() || esp_test_may_take_busy_cores(test) ||
         esp_some_jobs_share_cores())) {
        pool_view_.emplace(notes, pool, Shape::inside_pool, site, view_.closed());
    }
    if (notes.fabric().empty() && view_.takes_all_cores() && (whole || site.mixed_nodes))
        fabric_ = &site.flat_in(esp_job_partition(notes.job()));
    if (!fabric_->empty() && (notes.rules().enabled || notes.has_span() || whole) &&
        !esp_job_layout_is_dictated(notes.job(), notes.has_span())) {
        style_ = Style::solve;
    }
}

bool Trials::observe() {
    const auto question = esp_test_question(test_);
    const bool worth_it = question == ESP_START_NOW && style_ == Style::solve;
    return run({question}, nullptr, worth_it ? Style::observe : Style::confine).fits;
}

Outcome Trials::run(const Trial& trial) {
    // If it cannot lay the job out on the chosen nodes, Slurm would go straight on to preempt.
    if (trial.question == ESP_START_NOW && trial.may_preempt && style_ == Style::solve &&
        esp_test_can_preempt(test_)) {
        auto gentle = trial;
        gentle.may_preempt = false;
        if (const auto outcome = run(gentle); outcome.fits) return outcome;
    }
    return run_on_lowest_alternative(trial);
}

// For "[a|b]" Slurm takes the first alternative that fits, wherever it lies in the tree.
Outcome Trials::run_on_lowest_alternative(const Trial& trial) {
    auto best = run_in_any_shape(trial);
    const auto count = esp_test_alternatives(test_, in_slurms_terms(trial, nullptr));
    const bool could_improve =
        best.fits ? style_ == Style::solve && best.level > 1 && best.victims == 0
                  : trial.on_nodes_in_service || esp_test_hides_its_alternative(test_);
    if (count < 2 || !could_improve) return best;

    const bool wants_most_nodes = esp_test_wanted_nodes(test_) > esp_test_min_nodes(test_);
    auto winner = trial;
    for (unsigned alternative = 1; alternative <= count && best.level > 1; ++alternative) {
        auto other = trial;
        other.alternative = alternative;
        other.may_preempt = false;
        if (best.fits) other.max_offers = best.offers;
        if (best.fits && best.level != unlimited) other.max_level = best.level - 1;
        const auto outcome = run_in_any_shape(other);
        const bool smaller = wants_most_nodes && outcome.nodes < best.nodes;
        if (!outcome.fits || smaller || (best.fits && outcome.level >= best.level)) continue;
        best = outcome;
        winner = other;
    }
    return run_in_any_shape(winner);
}

Outcome Trials::run_in_any_shape(const Trial& trial) {
    if (one_node_view_) return run_shared_or_whole(trial);
    return pool_view_ ? run_anywhere_or_inside_pool(trial) : run(trial, view_.get(), style_);
}

// A member that may use any core competes with all jobs of a node. Slurm keeps it off the whole
// node if one of those is exclusive, or differs from it in sharing cores. Its pool is free all the
// same.
Outcome Trials::run_anywhere_or_inside_pool(const Trial& trial) {
    const auto anywhere = run(trial, view_.get(), style_);
    const bool waits = trial.question == ESP_START_WHEN && anywhere.start > std::time(nullptr);
    if (trial.question == ESP_START_EVER || (anywhere.fits && anywhere.victims == 0 && !waits))
        return anywhere;
    auto at_once = trial;
    at_once.may_preempt = false;
    at_once.only_of_the_present = true;
    const auto inside = run(at_once, pool_view_->get(), style_);
    return inside.fits || !anywhere.fits ? inside : run(trial, view_.get(), style_);
}

esp_trial Trials::in_slurms_terms(const Trial& trial, const esp_view* view) const {
    return {.question = trial.question,
            .may_preempt = trial.may_preempt,
            .on_nodes_in_service = trial.on_nodes_in_service,
            .without_preference = trial.without_preference,
            .alternative = trial.alternative,
            .only_of_the_present = (only_of_the_present_ || trial.only_of_the_present) &&
                                   trial.question == ESP_START_WHEN,
            .view = view,
            .shortlist = nullptr};
}

// The better of the two, which has to run last.
Outcome Trials::run_shared_or_whole(const Trial& trial) {
    const auto* const one_node = one_node_view_ ? one_node_view_->get() : nullptr;
    const bool wants_several = esp_test_wanted_nodes(test_) > 1;
    const bool planning = trial.question == ESP_START_WHEN;
    const auto shared = run(trial, one_node, style_);
    if (shared.fits && shared.victims == 0 && !wants_several && !planning) return shared;

    const auto whole = run(trial, view_.get(), style_);
    if (!shared.fits) return whole;
    // Slurm stamps a start "now" with the time of each run.
    const auto now = std::time(nullptr);
    const auto cost = [&](const Outcome& of) {
        return std::pair(planning ? std::max(of.start, now) : 0, of.victims);
    };
    const bool on_several = whole.fits && esp_nodes_count(esp_test_chosen_nodes(test_)) > 1;
    if (on_several &&
        (cost(whole) < cost(shared) || (cost(whole) == cost(shared) && wants_several)))
        return whole;
    return run(trial, one_node, style_);
}

Outcome Trials::run(const Trial& trial, const esp_view* view, Style style) {
    const SolverOptions solver{
        .weights_first = notes_.rules().weights == Weights::first,
        .max_level = trial.max_level,
        .range_stays_light = !notes_.fabric().empty() && esp_range_stays_light()};
    Narrowing narrowing(*fabric_, {style, solver, trial.max_offers});
    Outcome outcome{narrowing.run(test_, in_slurms_terms(trial, view))};
    const auto& report = narrowing.report();
    // Slurm took the nodes, and then could not lay the job out on them, or will find that they pass
    // a limit. Its own choice may do.
    if (report.narrowed && style == Style::solve &&
        (!outcome.fits || outcome.is_hollow ||
         (trial.question == ESP_START_NOW && !esp_test_is_within_limits(test_)))) {
        outcome = run(trial, view, Style::confine);
        last_test.widened = true;
        return outcome;
    }
    last_test = {notes_.job(), report.solved && !report.solved->exact, report.widened, {}};
    if (style == Style::observe && report.solved) {
        last_test.observed = notes_.fabric().footprint(report.solved->nodes);
    }
    outcome.offers = report.offers;
    if (outcome.fits &&
        (notes_.has_span() || esp_test_alternatives(test_, in_slurms_terms(trial, view)) > 1)) {
        outcome.nodes = esp_nodes_count(esp_test_chosen_nodes(test_));
        const auto footprint = notes_.fabric().footprint(node_list(esp_test_chosen_nodes(test_)));
        if (footprint) outcome.level = footprint->level;
    }
    return outcome;
}

bool fits_without_espalier(esp_job_test* test) {
    esp_trial trial{};
    trial.question = esp_test_question(test);
    trial.may_preempt = true;
    return esp_test_run(test, trial).fits;
}

void log_start(const JobNotes& notes, const SiteState& site) {
    if (site.policy.mode == Mode::observe) log_observed_terms(notes, site);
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
