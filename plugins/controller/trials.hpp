// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/job_view.hpp"
#include "controller/narrowing.hpp"

namespace espalier::controller {

struct Trial {
    esp_question question;
    unsigned max_level = unlimited;
    bool may_preempt = true;
    unsigned max_offers = unlimited;
    bool on_nodes_in_service = false;
    bool without_preference = false;
    bool only_of_the_present = false;
    unsigned alternative = 0;  // of a constraint such as "[a|b]", from 1
};

struct Outcome : esp_outcome {
    unsigned level = unlimited;  // for a job with a span or with alternatives
    unsigned offers = 0;
    std::size_t nodes = 0;
};

// Runs Slurm's test of one job, on its side of the pools and with Espalier's choice of nodes.
class Trials {
public:
    Trials(esp_job_test* test, const JobNotes& notes, Membership pool, const SiteState& site);

    Outcome run(const Trial& trial);

    // As Slurm would alone, keeping what Espalier would have chosen for the log.
    bool observe();

    const JobView& view() const { return view_; }

private:
    esp_trial in_slurms_terms(const Trial& trial, const esp_view* view) const;
    Outcome run(const Trial& trial, const esp_view* view, Narrowing::Style style);
    Outcome run_on_lowest_alternative(const Trial& trial);
    Outcome run_in_any_shape(const Trial& trial);
    Outcome run_anywhere_or_inside_pool(const Trial& trial);
    Outcome run_shared_or_whole(const Trial& trial);

    esp_job_test* test_;
    const JobNotes& notes_;
    JobView view_;
    std::optional<JobView> one_node_view_;  // where a job may share one node, but not several
    std::optional<JobView> pool_view_;      // for a member that is not confined
    const Fabric* fabric_;
    bool only_of_the_present_;
    Narrowing::Style style_ = Narrowing::Style::confine;
};

// Slurm's own test, on the cluster as it is.
bool fits_without_espalier(esp_job_test* test);

// Logs what is worth knowing about the test that has just started the job.
void log_start(const JobNotes& notes, const SiteState& site);

}  // namespace espalier::controller
