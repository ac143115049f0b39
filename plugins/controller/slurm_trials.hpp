// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>

#include "controller/job_view.hpp"
#include "controller/narrowing.hpp"
#include "controller/slurm_job.hpp"
#include "schedule/best_trial.hpp"

namespace espalier::controller {

// Runs Slurm's test of one job, on its side of the pools and with Espalier's choice of nodes.
class SlurmTrials : public Trials {
public:
    // `groundwork` is for this job on this side of the pools.
    SlurmTrials(esp_job_test* test, const SlurmJob& job, Membership pool, Groundwork& groundwork);

    Outcome run(const Trial& trial) override;
    std::time_t now() const override { return std::time(nullptr); }

    // As Slurm would alone, keeping what Espalier would have chosen for the log.
    bool observe();

    const Ways& ways() const { return ways_; }
    // Under the claim of ways(), with what the job may borrow.
    Restriction restriction() const { return with_loans(restriction_, job_.terms(), traits_); }

private:
    struct Attempt {
        Outcome outcome;
        // Slurm took our nodes, and then could not lay the job out on them, or
        // select_nodes() will find that they pass a limit.
        bool is_in_vain = false;
        std::vector<NodeId> solved;  // if so
    };

    Restriction restriction_for(const Trial& trial) const;
    JobView::Details details_for(const Trial& trial, const GpuPicks* gpus) const;
    Outcome run_anew(const Trial& trial);
    esp_trial in_slurms_terms(const Trial& trial, const esp_view* view) const;
    Outcome run(const Trial& trial, const esp_view* view, Narrowing::Style style);
    Attempt attempt(const esp_view* view, const Narrowing::Settings& settings, bool is_retry);

    esp_job_test* test_;
    const SlurmJob& job_;
    Groundwork& groundwork_;
    JobSpec traits_;
    Ways ways_;
    Restriction restriction_;
    Placer placer_;
    std::vector<std::uint32_t> closed_jobs_;
    // By claim, and by whether it has loans, and those even that members want.
    std::map<std::tuple<Claim, bool, bool>, JobView> views_;
};

Question question_of(const esp_job_test* test);

// Slurm's own test, on the cluster as it is.
bool fits_without_espalier(esp_job_test* test);

}  // namespace espalier::controller
