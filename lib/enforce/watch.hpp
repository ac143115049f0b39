// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <future>
#include <map>

#include "enforce/alarms.hpp"
#include "enforce/job_processes.hpp"
#include "enforce/kernel_log.hpp"
#include "enforce/limits.hpp"
#include "enforce/reporter.hpp"
#include "enforce/usage_report.hpp"

namespace espalier::enforce {

// The watch over one job's memory on one node. Its owner waits for sources() to be readable or for
// its patience to end, and calls attend() after either.
class Watch {
public:
    // `ledger` is for Pause.
    static Result<std::unique_ptr<Watch>> begin(const Assignment& job, const std::string& node,
                                                const Cgroup& cgroup, int ledger,
                                                SlurmCalls& slurm);

    Watch(const Assignment& job, const std::string& node, Cgroup cgroup, int ledger,
          SlurmCalls& slurm, Alarms alarms);

    std::array<int, 3> sources() const;  // some may be -1
    void limit(Patience& patience) const;

    // Deals with every kill that the kernel has counted so far.
    void attend();

    // Begins what the kernel is slow to do, and no step should wait for.
    void catch_up();

    // Call attend() before each of these.
    void step_started(const StepWishes& wishes);
    void task_exited();
    void script_exited();

    // Slurm has told the job's processes to end.
    void job_is_ending();

    // Whether it takes the watcher's speed to stop what would come after a kill.
    bool races_kernel() const { return ends_something_ && cgroup_.version() == CgroupVersion::v1; }

    bool has_processes() const { return !processes_.in(cgroup_).empty(); }
    bool has_other_steps() const;
    Reporter& reporter() { return reporter_; }

private:
    struct Step {
        StepCgroup cgroup;
        StepWishes wishes;
        std::uint64_t kills = 0;
        bool is_ended = false;  // on v2 the kernel counts each of its other processes as a kill
    };

    void hear(const Alarms::News& news);
    void pause_before_kill(const std::filesystem::path& exhausted);
    void follow_steps();
    void follow_limit();
    void set_warning_level();
    void look_at_processes();
    void find_kills();
    void find_throttling();
    void handle(Step& step, OomFact::Hit hit, bool throttled);
    void add_victims();
    bool kernel_has_all_levels() const;
    void check_level();
    void send_peak();
    void hasten_end();
    Holders holders() const;

    Assignment job_;
    std::string node_;
    Cgroup cgroup_;
    SlurmCalls* slurm_;
    Alarms alarms_;
    KernelLog kernel_log_;
    JobProcesses processes_;
    Reporter reporter_;
    std::optional<UsageReport> report_;
    Bytes limit_;

    std::map<std::filesystem::path, Step> steps_;
    std::vector<std::pair<Cgroup, Bytes>> levels_to_add_;
    bool ends_something_;
    bool step_may_end_job_ = false;

    Exhaustions exhaustions_;
    std::optional<Clock::time_point> danger_began_;
    std::optional<Clock::time_point> pause_ends_;
    std::vector<Process> sightings_;
    Clock::time_point last_look_;

    // Since when each cgroup has been so; unset once that is dealt with.
    std::map<std::filesystem::path, std::optional<Clock::time_point>> throttled_;
    bool under_pressure_ = false;

    std::optional<Bytes> warning_level_;  // unset once the warning is given
    std::optional<Clock::duration> next_sample_;

    bool has_ended_job_ = false;
    bool has_asked_why_ = false;
    std::optional<Clock::time_point> grace_ends_;

    // Last, so that its thread ends before what it uses is destroyed.
    std::future<void> adding_levels_;
};

}  // namespace espalier::enforce
