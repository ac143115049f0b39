// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <atomic>

#include "enforce/courier.hpp"
#include "enforce/messages.hpp"

namespace espalier::enforce {

// Between Slurm's SIGTERM and Espalier's SIGKILL, in place of KillWait.
inline constexpr std::chrono::seconds grace{1};

// All that a watcher says and does beyond its node, and how long steps must wait for that. No call
// here blocks.
class Reporter {
public:
    Reporter(const Assignment& job, std::string node, SlurmCalls& slurm)
        : job_(job), node_(std::move(node)), slurm_(&slurm), courier_(slurm) {}

    int source() const { return courier_.source(); }
    void limit(Patience& patience) const;
    void attend();
    bool is_idle() const { return !courier_.busy_since(); }

    // In slurmd's log and the job's error output.
    void tell(const Lines& lines);
    void record(const OomFact& kill);
    void record(const PeakFact& peak);
    void end_step(std::uint32_t step);
    void end_job();

    // Slurm has told the job's processes on this node to end.
    void job_is_ending();

    // Reads what other nodes have reported.
    void ask_about_job();
    bool job_ran_out() const { return status_.out_of_memory; }

    // Whether a step whose task has exited must still wait, so that the job neither goes on nor
    // ends in another way before Slurm has heard of a kill, and has the time to print it.
    bool holds(bool is_script) const;

    // While the controller has yet to hear that the job must end, that wait is a long one.
    bool owes_end() const { return end_ == End::owed && !is_ending_; }

    // What could not be sent or is overdue, for a step to print by itself.
    Lines take_undelivered();
    void leave_for_step(std::string line) { undelivered_.push_back(std::move(line)); }

    // For --mem-report, after ask_about_job().
    Lines closing_report() const;

    // This node's line of that, once, if the controller has none for it.
    Lines take_unrecorded_peak();

private:
    // The courier or a step delivers it, whichever takes it first.
    struct Message {
        Lines lines;
        std::atomic<bool> is_taken = false;
    };

    bool is_overdue() const;
    void send_peak();
    void hold_for_other_nodes();

    Assignment job_;
    std::string node_;
    SlurmCalls* slurm_;
    Courier courier_;
    MemoryStatus status_;

    std::vector<std::shared_ptr<Message>> on_the_way_;
    Lines undelivered_;
    std::size_t kills_sent_ = 0;

    std::optional<PeakFact> peak_;
    std::size_t peaks_on_the_way_ = 0;
    std::optional<PeakFact> sent_peak_;
    bool peak_is_known_ = false;

    enum class End { none, owed, settled };
    End end_ = End::none;
    bool is_ending_ = false;
    Clock::time_point attended_at_;
    Clock::time_point delivered_at_;
    Clock::time_point others_ended_at_;
};

}  // namespace espalier::enforce
