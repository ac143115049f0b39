// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/groundwork.hpp"
#include "controller/shortlist.hpp"
#include "schedule/timeline/planning.hpp"
#include "slurm/controller/forecast/forecast.h"

namespace espalier::controller {

// How the nodes of one trial are to be chosen.
struct Choice {
    const Fabric& fabric;
    SolverOptions solver;
    unsigned exact_up_to_level = unlimited;
    std::span<const NodeId> refused = {};  // in order; left out unless the job requires them

    std::optional<Placement> among(std::span<const Candidate> candidates,
                                   const Request& request) const;
};

// A run of Slurm's test on few nodes, which may make the one on all of them needless.
struct Shortcut {
    std::vector<NodeId> nodes;
    std::optional<Shortlist> shortlist = {};  // unset: they are chosen from Slurm's offers
    std::size_t preemptable_count = 0;
    std::vector<std::uint32_t> ended_jobs = {};
    std::optional<std::time_t> start = {};  // unset: now
};

// What a forecast says of one trial. Each answer is a shortcut, or why there is none.
class Foresight {
public:
    using Answer = tl::expected<Shortcut, NoPlan>;

    Foresight(esp_job_test* test, const esp_trial& trial, bool marks_are_current,
              const Choice& choice);

    // On what is free now, or for ESP_START_EVER on an idle cluster.
    Answer of_the_present();
    // With as few of the jobs that it may preempt as Slurm would try.
    Answer of_preemption();
    // `kept` holds this job's prospect, if an earlier trial on the same terms has worked it out.
    Answer of_a_plan(std::optional<JobProspect>& kept, Groundwork& groundwork,
                     std::optional<std::time_t> latest_start);

private:
    std::span<const esp_candidate> present(const esp_nodes* nodes, esp_vacancies* vacancies);
    JobProspect prospect_on(const esp_nodes* nodes, std::span<const Departure> timeline);
    FitSearch search_in(JobProspect& prospect);
    esp_candidate* buffer();

    esp_job_test* test_;
    const esp_trial& trial_;
    const Choice& choice_;
    esp_request request_{};
    std::unique_ptr<esp_forecast, decltype(&esp_forecast_close)> forecast_;  // null: no telling
    std::unique_ptr<esp_candidate[]> buffer_;
};

}  // namespace espalier::controller
