// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>
#include <optional>

#include "topology/request.hpp"

namespace espalier {

enum class Question {
    start_now,
    start_when,  // by backfill, and for an estimate such as sbatch --test-only
    start_ever,  // on an idle cluster; a job that cannot is refused or held
};

// How a job takes its nodes in one trial.
enum class Claim {
    as_asked,
    whole_nodes,      // by --whole-nodes or a rule
    one_shared_node,  // where a rule gives it whole nodes only if it has several
    inside_pool,      // a member that may use other cores too keeps to its pool's
};

// One run of Slurm's test of a job, on terms that Espalier sets.
struct Trial {
    Question question;
    Claim claim = Claim::as_asked;
    unsigned max_level = unlimited;
    bool may_preempt = true;
    // Slurm first offers idle cores, and then cores that are in use, to share them or to suspend
    // their jobs. Holding a trial to the offers that another needed makes it disturb no more.
    unsigned max_offers = unlimited;
    bool on_nodes_in_service = false;  // all that the job could use, not just those offered
    bool without_preference = false;   // as if the job had no --prefer
    bool only_of_the_present = false;  // it does not wait for running jobs to end
    bool borrows = false;              // it may have what pools lend it
    bool without_slices = false;       // as if the job had none
    unsigned alternative = 0;          // of a constraint "[a|b]", from 1; 0: the one being tried

    // Two ways to save time on a result that the caller would not use. Above this level any nodes
    // will do, since only the level is of interest; and a plan for later than this may fail.
    unsigned exact_up_to_level = unlimited;
    std::optional<std::time_t> latest_start = {};

    bool operator==(const Trial&) const = default;
};

struct Outcome {
    bool fits = false;
    std::time_t start = 0;  // for Question::start_when
    unsigned victims = 0;   // jobs that it would preempt
    std::size_t nodes = 0;
    unsigned level = unlimited;  // known only for a job with a span, slices or alternatives
    unsigned offers = 0;
    unsigned alternatives = 0;  // on which such a trial can be run
    bool alternative_is_unknown =
        false;  // Slurm offered no node, which would show the one it tries
};

// Runs trials of one job. Each leaves its result in Slurm's hands, so the one that is to be the
// answer has to run last.
class Trials {
public:
    virtual ~Trials() = default;
    virtual Outcome run(const Trial& trial) = 0;
    // Slurm stamps a start "now" with its own reading of this clock, during the trial.
    virtual std::time_t now() const = 0;
};

}  // namespace espalier
