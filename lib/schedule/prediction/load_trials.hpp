// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/best_trial.hpp"
#include "schedule/prediction/predict.hpp"

namespace espalier {

// Trials of one job in one partition, run on a Load instead of in Slurm. None preempts or shares a
// core. It points into the terms and the load.
class LoadTrials : public Trials {
public:
    // The job has been through in_partition().
    LoadTrials(const Terms& terms, const Load& load, JobSpec job, Membership pool,
               AllowedNodes allowed, Outlook outlook);

    Ways ways() const;

    Outcome run(const Trial& trial) override;
    std::time_t now() const override { return load_.now; }
    const Result<Prediction>& result() const { return result_; }  // of the last trial

    // The nodes on which the job could have a part, under any alternative of its constraint.
    std::vector<Candidate> candidates() const;

private:
    JobSpec job_for(Claim claim) const;
    Side side_for(Claim claim) const { return terms_.side(job_, pool_, claim); }
    Restriction restriction_for(Claim claim, bool borrows) const;
    std::vector<Candidate> room_for(const JobSpec& job, const Restriction& restriction,
                                    Outlook outlook) const;
    Result<Prediction> attempt(const Trial& trial, const std::string& constraint) const;
    Result<void> check_nodes(const JobSpec& job, const Side& side,
                             std::span<const Candidate> offered) const;
    std::string why_no_room(const Fabric& fabric, std::span<const Candidate> offered,
                            const Request& request, unsigned max_level) const;
    std::string doubt_about(const JobSpec& job, std::span<const NodeId> nodes,
                            const Restriction& restriction) const;

    const Terms& terms_;
    const Cluster& cluster_;
    const Load& load_;
    JobSpec job_;
    std::vector<std::string> alternatives_;
    Membership pool_;
    AllowedNodes allowed_;
    Outlook outlook_;
    Result<Prediction> result_;
};

}  // namespace espalier
