// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/groundwork.hpp"

#include <algorithm>
#include <tuple>

#include "slurm/controller/cluster.h"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

auto fields_of(const esp_test_subject& subject) {
    return std::tie(subject.job, subject.partition, subject.qos, subject.reservation,
                    subject.is_on_preference, subject.whole_node, subject.memory,
                    subject.preemptable_jobs);
}

auto job_fields_of(const esp_test_terms& terms) {
    return std::tie(terms.min_nodes, terms.max_nodes, terms.wanted_nodes);
}

auto other_fields_of(const esp_test_terms& terms) {
    return std::tie(terms.from, terms.until, terms.only_now, terms.share_res);
}

}  // namespace

void Groundwork::begin(const esp_job_test* test) {
    const auto second = esp_test_is_backfill(test) ? std::time(nullptr) : 0;
    if (second == 0 || second != second_) *this = {};
    second_ = second;

    const auto subject = esp_test_subject_of(test);
    const auto terms = esp_test_terms_of(test);
    const std::uint64_t* words = nullptr;
    const auto count = esp_nodes_words(esp_test_offered_nodes(test), &words);
    const std::span offered(words, count);
    const bool is_same_job = fields_of(subject) == fields_of(subject_);
    if (!is_same_job) prospects_.clear();
    if (!is_same_job || job_fields_of(terms) != job_fields_of(terms_) || terms.has_other_terms ||
        terms_.has_other_terms) {
        results_.clear();
    } else if (other_fields_of(terms) != other_fields_of(terms_) ||
               !std::ranges::equal(offered, offered_)) {
        // The best level stays that of the first test, which is most like a real start.
        std::erase_if(results_, [](const Result& each) { return !each.trial.on_nodes_in_service; });
    }
    subject_ = subject;
    terms_ = terms;
    offered_.assign(offered.begin(), offered.end());
}

std::span<const Departure> Groundwork::timeline() {
    if (timeline_) return *timeline_;
    std::vector<esp_departure> listed(esp_job_count());
    listed.resize(esp_running_jobs(listed.data()));
    std::vector<Departure> running;
    running.reserve(listed.size());
    for (const auto& each : listed) running.push_back({.job = each.job, .end = each.end});
    return timeline_.emplace(timeline_of(std::move(running)));
}

std::optional<JobProspect>& Groundwork::prospect(const Trial& trial, bool preempts) {
    return prospects_[{trial.claim, trial.borrows, trial.only_of_the_present, preempts}];
}

std::optional<Outcome> Groundwork::repeat(esp_job_test* test, const Trial& trial) const {
    const auto found = std::ranges::find(results_, trial, &Result::trial);
    if (found == results_.end()) return std::nullopt;
    if (found->outcome.fits && trial.question == Question::start_when) {
        esp_test_repeat(test, found->plan, found->nodes.data(), found->nodes.size());
    } else {
        esp_test_fail(test);
    }
    return found->outcome;
}

void Groundwork::remember(const esp_job_test* test, const Trial& trial, const Outcome& outcome) {
    if (second_ == 0) return;
    Result result{.trial = trial, .outcome = outcome, .plan = esp_test_plan(test), .nodes = {}};
    if (outcome.fits && trial.question == Question::start_when) {
        result.nodes.resize(outcome.nodes);
        esp_nodes_list(esp_test_chosen_nodes(test), result.nodes.data());
    }
    results_.push_back(std::move(result));
}

}  // namespace espalier::controller
