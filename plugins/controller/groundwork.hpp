// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <memory>

#include "schedule/timeline/prospect.hpp"
#include "schedule/trials.hpp"
#include "slurm/controller/forecast/forecast.h"
#include "slurm/controller/job_test/look_ahead.h"

namespace espalier::controller {

struct JobProspect {
    using Vacancies = std::unique_ptr<esp_vacancies, decltype(&esp_vacancies_free)>;

    Vacancies vacancies;  // as of the last step that is worked out
    Prospect prospect;
};

// What one of backfill's tests leaves for the next. Backfill tests a job again for each later time
// at which other nodes are open to it, and most jobs twice for each.
//
// Slurm changes the end of a running job in several places that no plugin hears of, and backfill
// lets go of its locks from time to time. So nothing is kept past the second, nor past a test by
// anyone else. What may be out of date within that second only bears on a plan: before a job
// starts, it is tested afresh.
class Groundwork {
public:
    // Drops all that does not hold for this test.
    void begin(const esp_job_test* test);

    std::span<const Departure> timeline();
    std::optional<JobProspect>& prospect(const Trial& trial, bool preempts);

    // Unset if the trial has not been run on the same terms. If it may be the answer to the test,
    // its result is put back into Slurm's hands.
    std::optional<Outcome> repeat(esp_job_test* test, const Trial& trial) const;
    void remember(const esp_job_test* test, const Trial& trial, const Outcome& outcome);

private:
    struct Result {
        Trial trial;
        Outcome outcome;
        esp_plan plan;
        std::vector<std::uint32_t> nodes;
    };

    std::time_t second_ = 0;  // 0 outside backfill
    std::optional<std::vector<Departure>> timeline_;

    esp_test_subject subject_{};
    // By all that makes one trial's view differ from another's.
    std::map<std::tuple<Claim, bool, bool, bool>, std::optional<JobProspect>> prospects_;

    esp_test_terms terms_{};
    std::vector<std::uint64_t> offered_;
    std::vector<Result> results_;
};

}  // namespace espalier::controller
