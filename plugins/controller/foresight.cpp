// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/foresight.hpp"

#include <malloc.h>

#include <algorithm>
#include <chrono>

#include "controller/offers.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

constexpr tl::unexpected unsure(NoPlan::unsure);

NodeBits bits_of(const esp_nodes* nodes) {
    const std::uint64_t* words = nullptr;
    const auto count = esp_nodes_words(nodes, &words);
    return {.words = {words, count}};
}

bool is_within(NodeBits some, NodeBits all) {
    return std::ranges::equal(some.words, all.words, [](std::uint64_t part, std::uint64_t whole) {
        return (part & ~whole) == 0;
    });
}

std::optional<std::time_t> unless_zero(std::time_t time) {
    return time != 0 ? std::optional(time) : std::nullopt;
}

LookAhead look_ahead_of(const esp_look_ahead& slurms, std::optional<std::time_t> latest_start) {
    auto until = unless_zero(slurms.until);
    if (latest_start) until = std::min(*latest_start, until.value_or(*latest_start));
    return {.tests_present = slurms.tests_present,
            .waits = slurms.waits,
            .from = unless_zero(slurms.from),
            .until = until,
            .window_growth = slurms.window_growth,
            .plans_for_end_of_window = slurms.plans_for_end_of_window};
}

// A job that is past its limit may be expected to end after one that is not.
std::time_t start_of(const Prospect& prospect, std::size_t step, std::size_t end_of_window) {
    const auto expected_end = [&](std::size_t at) {
        const auto& departure = prospect.departure(at);
        return esp_expected_end({.job = departure.job, .end = departure.end});
    };
    return std::min(expected_end(step), expected_end(end_of_window));
}

Shortcut by_way_of(Shortlist shortlist) {
    auto nodes = shortlist.nodes();
    return {.nodes = std::move(nodes), .shortlist = std::move(shortlist)};
}

}  // namespace

std::optional<Placement> Choice::among(std::span<const Candidate> candidates,
                                       const Request& request) const {
    std::vector<Candidate> rest;
    if (!refused.empty()) {
        rest.assign(candidates.begin(), candidates.end());
        drop_refused(rest, refused);
        candidates = rest;
    }
    if (exact_up_to_level != unlimited) {
        auto roughly = solver;
        roughly.level_only = true;
        auto placement = place(fabric, candidates, request, roughly);
        if (!placement || fabric[placement->top].level > exact_up_to_level) return placement;
    }
    const auto began = std::chrono::steady_clock::now();
    auto placement = place(fabric, candidates, request, solver);
    // A long search takes tens of megabytes. malloc would keep them for this thread alone, and
    // from 24.11 the controller answers on any of 64.
    if (std::chrono::steady_clock::now() - began > std::chrono::milliseconds(10)) malloc_trim(0);
    return placement;
}

Foresight::Foresight(esp_job_test* test, const esp_trial& trial, bool marks_are_current,
                     const Choice& choice)
    : test_(test),
      trial_(trial),
      choice_(choice),
      forecast_(esp_forecast_open(test, trial, marks_are_current, &request_), esp_forecast_close) {}

esp_candidate* Foresight::buffer() {
    if (!buffer_) buffer_ = std::make_unique_for_overwrite<esp_candidate[]>(esp_node_limit());
    return buffer_.get();
}

std::span<const esp_candidate> Foresight::present(const esp_nodes* nodes,
                                                  esp_vacancies* vacancies) {
    return {buffer(), esp_forecast_present(forecast_.get(), nodes, vacancies, buffer())};
}

Foresight::Answer Foresight::of_the_present() {
    if (!forecast_) return unsure;
    const auto foreseen = present(esp_test_chosen_nodes(test_), nullptr);
    const auto candidates = candidates_of(foreseen);
    const auto wants = wants_of(request_);
    if (auto placement = choice_.among(candidates, wants.request))
        return by_way_of({request_, candidates, std::move(*placement)});
    if (!binds_slurm(choice_.solver) && may_suffice(forecasts_of(foreseen), wants)) return unsure;
    return tl::unexpected(NoPlan::hopeless);
}

JobProspect Foresight::prospect_on(const esp_nodes* nodes, std::span<const Departure> timeline) {
    std::vector<std::uint32_t> preemptable;
    if (trial_.may_preempt) {
        preemptable.resize(esp_test_preemptable_jobs(test_, nullptr, 0));
        esp_test_preemptable_jobs(test_, preemptable.data(), preemptable.size());
    }
    JobProspect::Vacancies vacancies(esp_vacancies_new(forecast_.get()), esp_vacancies_free);
    Prospect prospect(forecasts_of(present(nodes, vacancies.get())), preemptable, timeline);
    return {.vacancies = std::move(vacancies), .prospect = std::move(prospect)};
}

FitSearch Foresight::search_in(JobProspect& prospect) {
    const auto source = [this, vacancies = prospect.vacancies.get()](
                            std::uint32_t job, std::vector<NodeForecast>& changes) {
        const auto count = esp_forecast_departure(forecast_.get(), job, vacancies, buffer());
        for (const auto& node : std::span(buffer(), count)) changes.push_back(forecast_of(node));
    };
    return {
        prospect.prospect,  source,        bits_of(esp_test_chosen_nodes(test_)), choice_.fabric,
        wants_of(request_), choice_.solver};
}

Foresight::Answer Foresight::of_preemption() {
    if (!forecast_) return unsure;
    auto prospect = prospect_on(esp_test_chosen_nodes(test_), {});
    auto search = search_in(prospect);
    const auto count = count_to_preempt(search);
    if (!count) return tl::unexpected(count.error());
    if (*count == 0) return of_the_present();
    const auto whole_jobs = esp_test_round_up_preemptable(test_, *count);
    return Shortcut{.nodes = search.nodes_that_could_serve(whole_jobs),
                    .preemptable_count = whole_jobs};
}

Foresight::Answer Foresight::of_a_plan(std::optional<JobProspect>& kept, Groundwork& groundwork,
                                       std::optional<std::time_t> latest_start) {
    // Each of backfill's tests offers other nodes, so the prospect covers all of the partition's.
    const auto* partition = esp_partition_nodes(esp_job_partition(esp_test_job(test_)));
    if (!forecast_ || !is_within(bits_of(esp_test_chosen_nodes(test_)), bits_of(partition)))
        return unsure;
    const auto slurms = esp_test_look_ahead(test_, trial_);
    if (slurms.goes_by_soft_limits) return unsure;
    if (!kept) kept = prospect_on(partition, groundwork.timeline());
    auto search = search_in(*kept);
    const auto plan = plan_start(search, look_ahead_of(slurms, latest_start));
    if (!plan) return tl::unexpected(plan.error());
    // Slurm knows how to prefer busy nodes, and does so only when it looks ahead by itself.
    if (plan->end_of_window && slurms.prefers_busy_nodes) return unsure;

    const auto candidates = search.candidates_at(plan->step);
    auto choice = choice_;
    choice.solver.max_level = plan->max_level;
    auto placement = choice.among(candidates, wants_of(request_).request);
    if (!placement) return unsure;
    auto shortcut = by_way_of({request_, candidates, std::move(*placement)});
    shortcut.preemptable_count = std::min(plan->step, kept->prospect.preemptable_count());
    shortcut.ended_jobs = search.jobs_ended(plan->step, shortcut.nodes);
    if (plan->end_of_window)
        shortcut.start = start_of(kept->prospect, plan->step, *plan->end_of_window);
    return shortcut;
}

}  // namespace espalier::controller
