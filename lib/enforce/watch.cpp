// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace espalier::enforce {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

// The controller passes a message on in the background, and a job that has exited cannot print it.
constexpr auto delivery_time = 1s;
// Between Slurm's SIGTERM and Espalier's SIGKILL, in place of KillWait.
constexpr auto grace = 1s;
// v1 announces an OOM before the kernel has chosen its victim.
constexpr auto danger_lasts = 2s;
constexpr auto sightings_last = 3s;
constexpr std::size_t processes_shown = 4;

}  // namespace

Watch::Watch(const Assignment& job, std::string node, Cgroup cgroup, SlurmCalls& slurm,
             Alarms alarms)
    : job_(job),
      node_(std::move(node)),
      cgroup_(std::move(cgroup)),
      slurm_(&slurm),
      alarms_(std::move(alarms)),
      limit_(cgroup_.limit().value_or(0)) {
    if (job_.request_mb == 0) job_.request_mb = megabytes(limit_);
}

Result<Watch> Watch::begin(const Assignment& job, std::string node, const Cgroup& cgroup,
                           SlurmCalls& slurm) {
    if (!cgroup.kills() || !cgroup.limit()) {
        return failure(fmt::format(
            "{} has no memory limit, or no count of kills; that takes ConstrainRAMSpace=yes on "
            "this node, and Linux 4.13",
            cgroup.folder().native()));
    }
    auto alarms = Alarms::open(cgroup);
    if (!alarms) return tl::unexpected(alarms.error());
    Watch watch(job, std::move(node), cgroup, slurm, std::move(*alarms));
    watch.add_alarms(cgroup, watch.limit_);
    if (job.rules.warning.percent > 0) watch.set_warning_level();
    if (job.rules.report && !cgroup.peak()) {
        watch.undelivered_ = {
            fmt::format("memory on {}: this kernel keeps no peak (Linux 5.19 does)", watch.node_)};
    }
    return watch;
}

// Just below a limit is the last chance to see the process that will be killed. Both calls fail
// for a step that has ended meanwhile, which does no harm.
void Watch::add_alarms(const Cgroup& group, Bytes limit) {
    const bool is_step = group.name() != cgroup_.name();
    if (is_step) std::ignore = alarms_.add_oom(group);
    if (!is_step || limit < limit_) std::ignore = alarms_.add_level(group, limit - limit / 10);
}

void Watch::set_warning_level() {
    warning_level_ = limit_ / 100 * job_.rules.warning.percent;
    succeeded(alarms_.add_level(cgroup_, *warning_level_), "warn");
}

// From 26.05 the memory of a running job can be reduced.
void Watch::follow_limit() {
    const auto limit = cgroup_.limit().value_or(limit_);
    if (limit == limit_) return;
    // The limit may be a multiple of the request, by AllowedRAMSpace.
    job_.request_mb = job_.request_mb * megabytes(limit) / std::max(megabytes(limit_), Bytes{1});
    limit_ = limit;
    add_alarms(cgroup_, limit_);
    if (warning_level_) set_warning_level();
}

std::optional<milliseconds> Watch::patience() const {
    auto least = next_sample_;
    const auto at_most = [&](milliseconds time) { least = std::min(least.value_or(time), time); };
    if (danger_began_) {
        at_most(1ms + std::chrono::duration_cast<milliseconds>(Clock::now() - *danger_began_));
    }
    if (job_.rules.report || ending_ == Ending::unconfirmed) at_most(1s);
    if (grace_ends_) at_most(200ms);
    return least;
}

void Watch::attend() {
    const auto event = alarms_.take();
    const auto now = Clock::now();
    if (event == Alarms::Event::danger) danger_began_ = now;
    if (event == Alarms::Event::danger ||
        (event == Alarms::Event::pressure && now > last_look_ + 1s)) {
        look_at_processes();
    }
    if (danger_began_ && now > *danger_began_ + danger_lasts) danger_began_.reset();

    follow_limit();
    if (ending_ == Ending::unconfirmed) end_job();
    if (ending_ == Ending::no) find_kills();
    check_level();
    check_adopted();
    hasten_end();
    // A step whose task has exited waits for the watcher's answer. This pause thus keeps the job
    // alive until the message has reached its error output.
    if (std::exchange(just_told_, false)) std::this_thread::sleep_for(delivery_time);
}

void Watch::look_at_processes() {
    if (Clock::now() > last_look_ + sightings_last) sightings_.clear();
    for (auto& process : processes_in(cgroup_)) sightings_.push_back(std::move(process));
    sightings_ = largest(std::move(sightings_), processes_shown);
    last_look_ = Clock::now();
}

void Watch::find_kills() {
    const auto before = std::exchange(kills_by_step_, {});
    for (const auto& step : steps_of(cgroup_)) {
        const auto known = before.find(step.whole.name());
        if (known == before.end()) add_alarms(step.limited, step.limited.limit().value_or(limit_));
        const auto counted = known == before.end() ? 0 : known->second;
        const auto kills = step.whole.kills().value_or(0);
        kills_by_step_[step.whole.name()] = kills;
        if (kills > counted && ending_ == Ending::no) handle_kill(step);
    }
}

void Watch::handle_kill(const StepCgroup& step) {
    const auto fact = diagnose(node_, cgroup_, step, job_.rules.on_oom);
    // slurmctld keeps the first reason for a job's end that it hears. So all processes are stopped
    // before a launcher can notice the death and exit with an error of its own.
    if (fact.ended == OnOom::job) send(SIGSTOP, cgroup_);
    look_at_processes();
    for (auto& victim : victims_in(kernel_log_.news(), cgroup_.name())) {
        sightings_.push_back(std::move(victim));
    }
    // The controller takes neither facts nor messages for a job that has ended.
    if (kills_sent_++ < max_kill_facts || fact.ended == OnOom::job) {
        succeeded(slurm_->send_facts({.kills = {fact}}), "record the kill in SystemComment");
    }
    tell(explain_kill(fact, holders(), job_));
    sightings_.clear();

    if (fact.ended == OnOom::job) {
        send_peak();
        end_job();
        grace_ends_ = Clock::now() + grace;
    } else if (fact.ended == OnOom::step) {
        if (const auto id = parse_digits<std::uint32_t>(step.id)) {
            succeeded(slurm_->kill_step(*id), "end the step on its other nodes");
        }
        send(SIGKILL, step.whole);
    }
}

void Watch::end_job() {
    ending_ = succeeded(slurm_->end_job(), "end the job") ? Ending::confirmed : Ending::unconfirmed;
}

void Watch::check_level() {
    next_sample_.reset();
    if (!warning_level_ || ending_ != Ending::no) return;
    const auto usage = cgroup_.usage();
    const bool above = usage >= *warning_level_;
    if (!above && cgroup_.version() == CgroupVersion::v1) {
        next_sample_ = 5s;  // the kernel tells when the level is crossed, but not of a new limit
        return;
    }
    const auto held = above ? cgroup_.held() : usage;
    if (held < *warning_level_) {
        constexpr Bytes fast_growth_per_ms = Bytes{2} << 20;
        next_sample_ = std::clamp(milliseconds((*warning_level_ - held) / fast_growth_per_ms),
                                  milliseconds(100ms), milliseconds(2s));
        return;
    }
    warning_level_.reset();
    look_at_processes();
    if (const int signal = job_.rules.warning.signal) {
        for (const auto& each : recipients(processes_in(cgroup_), job_.user, signal)) {
            kill(each.pid, signal);
        }
    }
    tell(explain_warning(node_, held, limit_, holders()));
}

// Peaks are sent when a task exits, and no hook tells of the exit of a process that was adopted
// into the extern step. So for those the peak is sent whenever it has grown.
void Watch::check_adopted() {
    constexpr Bytes noise = Bytes{4} << 20;
    if (!job_.rules.report) return;
    const auto peak = cgroup_.child("step_extern").peak().value_or(0);
    if (adopted_peak_ && peak <= *adopted_peak_ + *adopted_peak_ / 20 + noise) return;
    if (peak > noise) send_peak();
    adopted_peak_ = peak;
}

void Watch::send_peak() {
    const auto bytes = job_.rules.report ? cgroup_.peak() : std::nullopt;
    if (!bytes) return;
    const PeakFact peak{.node = node_, .peak_mb = megabytes(*bytes), .request_mb = job_.request_mb};
    if (std::exchange(sent_peak_, peak) == peak || slurm_->send_facts({.peaks = {peak}})) return;
    undelivered_.push_back(report_lines({peak}, 1).front());
}

Lines Watch::task_exited() {
    send_peak();
    return std::exchange(undelivered_, {});
}

Lines Watch::script_exited() {
    auto own = task_exited();
    const bool others_may_end_it =
        job_.leader != 0 || (job_.rules.on_oom == OnOom::job && job_.nodes > 1);
    if (!job_.rules.report && !others_may_end_it) return own;
    auto state = slurm_->read_job().value_or(MemoryStatus{});
    if (state.out_of_memory && ending_ == Ending::no) std::this_thread::sleep_for(delivery_time);
    // If the controller did not take this node's last peak, `own` has it.
    if (!own.empty() && sent_peak_) {
        const auto line = report_lines({*sent_peak_}, 1).front();
        if (own.back() == line) {
            std::erase_if(state.peaks, [&](const PeakFact& each) { return each.node == node_; });
            state.nodes -= std::min<std::size_t>(state.nodes, 1);
        }
    }
    auto lines = own;
    for (auto& line : report_lines(state.peaks, state.nodes)) lines.push_back(std::move(line));
    return lines;
}

void Watch::job_is_ending() {
    if (may_end_for_memory(job_.rules, job_.leader) && !grace_ends_)
        grace_ends_ = Clock::now() + grace;
}

// Slurm gives a process that traps SIGTERM all of KillWait; in a job that ended for memory it is
// killed now. To spare the controller, only a node that still has processes asks why the job ended.
void Watch::hasten_end() {
    if (!grace_ends_ || Clock::now() < *grace_ends_) return;
    if (ending_ == Ending::no) {
        if (processes_in(cgroup_).empty() ||
            !slurm_->read_job().value_or(MemoryStatus{}).out_of_memory) {
            grace_ends_.reset();
            return;
        }
        ending_ = Ending::confirmed;
    }
    send(SIGKILL, cgroup_);
}

bool Watch::has_processes() const {
    return std::ranges::any_of(cgroup_.pids(), [&](pid_t pid) {
        return pid != job_.stepd && pid != job_.placeholder && pid != getpid();
    });
}

std::vector<Process> Watch::processes_in(const Cgroup& group) const {
    auto processes = read_processes(group.pids());
    std::erase_if(processes, [&](const Process& each) {
        return each.is_slurmstepd() || each.pid == job_.placeholder || each.pid == getpid();
    });
    return processes;
}

void Watch::send(int signal, const Cgroup& group) const {
    for (const auto& process : processes_in(group)) kill(process.pid, signal);
}

Holders Watch::holders() const {
    return {.largest = largest(sightings_, processes_shown), .shared = cgroup_.shared()};
}

void Watch::tell(const Lines& lines) {
    std::string text;
    for (const auto& line : lines) {
        slurm_->log(line);
        text += fmt::format("{}espalier: {}", text.empty() ? "" : "\n", line);
    }
    constexpr std::size_t most_kept = 64;
    if (succeeded(slurm_->tell_user(text), "tell the user")) {
        just_told_ = true;
    } else if (undelivered_.size() < most_kept) {
        undelivered_.insert(undelivered_.end(), lines.begin(), lines.end());
    }
}

bool Watch::succeeded(const Result<void>& outcome, std::string_view task) const {
    if (!outcome) slurm_->log_error(fmt::format("could not {}: {}", task, outcome.error().message));
    return outcome.has_value();
}

}  // namespace espalier::enforce
