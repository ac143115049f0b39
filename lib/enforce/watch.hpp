// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <map>

#include "enforce/alarms.hpp"
#include "enforce/kernel_log.hpp"
#include "enforce/messages.hpp"
#include "enforce/slurm_calls.hpp"

namespace espalier::enforce {

// The watch over one job's memory on one node. Its owner waits for source() or patience(), and
// calls attend() after either.
class Watch {
public:
    static Result<Watch> begin(const Assignment& job, std::string node, const Cgroup& cgroup,
                               SlurmCalls& slurm);

    pollfd source() const { return alarms_.source(); }

    // How long the owner may wait before the next attend(). Unset: until the kernel has news.
    std::optional<std::chrono::milliseconds> patience() const;

    // Deals with every kill that the kernel has counted so far.
    void attend();

    // Each returns what the step that asked is to print. Call attend() first.
    Lines task_exited();
    Lines script_exited();

    // Slurm has told the job's processes to end.
    void job_is_ending();

    // Whether anything but the extern step's own two processes is left.
    bool has_processes() const;

private:
    using Clock = std::chrono::steady_clock;

    Watch(const Assignment& job, std::string node, Cgroup cgroup, SlurmCalls& slurm, Alarms alarms);

    void add_alarms(const Cgroup& group, Bytes limit);
    void set_warning_level();
    void follow_limit();
    void look_at_processes();
    void find_kills();
    void handle_kill(const StepCgroup& step);
    void end_job();
    void check_level();
    void check_adopted();
    void send_peak();
    void hasten_end();

    std::vector<Process> processes_in(const Cgroup& group) const;
    void send(int signal, const Cgroup& group) const;
    Holders holders() const;
    void tell(const Lines& lines);
    bool succeeded(const Result<void>& outcome, std::string_view task) const;

    Assignment job_;
    std::string node_;
    Cgroup cgroup_;
    SlurmCalls* slurm_;
    Alarms alarms_;
    KernelLog kernel_log_;
    Bytes limit_;

    std::map<std::filesystem::path, std::uint64_t> kills_by_step_;
    std::size_t kills_sent_ = 0;
    std::optional<Clock::time_point> danger_began_;
    std::vector<Process> sightings_;
    Clock::time_point last_look_;
    Lines undelivered_;
    bool just_told_ = false;

    std::optional<Bytes> warning_level_;  // unset once the warning is given
    std::optional<std::chrono::milliseconds> next_sample_;
    std::optional<PeakFact> sent_peak_;
    std::optional<Bytes> adopted_peak_;

    enum class Ending { no, unconfirmed, confirmed };
    Ending ending_ = Ending::no;
    std::optional<Clock::time_point> grace_ends_;
};

}  // namespace espalier::enforce
