// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "enforce/recipients.hpp"

namespace espalier::enforce {
namespace {

using namespace std::chrono_literals;
using Hit = OomFact::Hit;
using Spare = JobProcesses::Spare;

// The kernel announces an exhausted limit before it has chosen its victim, and may not need one.
constexpr auto danger_lasts = 2s;
constexpr auto pause_lasts = 1s;
// A shorter throttling is the kernel at work, writing out files or swapping.
constexpr auto throttling_counts_after = 1s;
constexpr auto sightings_last = 3s;
constexpr std::size_t processes_shown = 4;

// Just below a limit is a good time to see the process that will be killed.
Bytes just_below(Bytes limit) {
    return limit - limit / 10;
}

// On v2 a job that reads files is under pressure for as long as it runs, and no process is at risk.
bool is_only_reclaiming(const Cgroup& job) {
    return job.version() == CgroupVersion::v2 && job.held() < job.usage() / 2;
}

}  // namespace

Watch::Watch(const Assignment& job, const std::string& node, Cgroup cgroup, int ledger,
             SlurmCalls& slurm, Alarms alarms)
    : job_(job),
      node_(node),
      cgroup_(std::move(cgroup)),
      slurm_(&slurm),
      alarms_(std::move(alarms)),
      processes_(job, ledger),
      reporter_(job, node, slurm),
      limit_(ceiling_of(cgroup_).value_or(0)),
      ends_something_(job.rules.on_oom != OnOom::task) {
    if (job_.request_mb == 0) job_.request_mb = megabytes(limit_);
    levels_to_add_.emplace_back(cgroup_, just_below(limit_));
    if (job.rules.warning.percent > 0) set_warning_level();
    if (!job.rules.report) return;
    report_.emplace(cgroup_, job.nodes);
    if (cgroup_.peak()) return;
    reporter_.leave_for_step(fmt::format(
        "memory on {}: this kernel keeps no peak (Linux 5.19 does), so a spike may be missed",
        node));
}

Result<std::unique_ptr<Watch>> Watch::begin(const Assignment& job, const std::string& node,
                                            const Cgroup& cgroup, int ledger, SlurmCalls& slurm) {
    if (!cgroup.kills() || !cgroup.limit()) {
        return failure(fmt::format(
            "{} has no memory limit, or no count of kills; that takes ConstrainRAMSpace=yes on "
            "this node, and Linux 4.13",
            cgroup.folder().native()));
    }
    return Alarms::open(cgroup).map([&](Alarms alarms) {
        return std::make_unique<Watch>(job, node, cgroup, ledger, slurm, std::move(alarms));
    });
}

// On v1 only the kernel's log tells at once of a kill for the whole node's sake.
std::array<int, 3> Watch::sources() const {
    return {alarms_.source(), reporter_.source(), races_kernel() ? kernel_log_.source() : -1};
}

void Watch::limit(Patience& patience) const {
    alarms_.limit(patience);
    reporter_.limit(patience);
    if (report_) report_->limit(patience);
    if (next_sample_) patience.at_most(*next_sample_);
    if (danger_began_) patience.at_most(1ms + (Clock::now() - *danger_began_) / 2);
    patience.until(pause_ends_);
    const bool awaits_verdict =
        std::ranges::any_of(throttled_, [](const auto& each) { return each.second.has_value(); });
    if (grace_ends_ || awaits_verdict) patience.at_most(200ms);
}

void Watch::attend() {
    hear(alarms_.take());
    reporter_.attend();
    if (races_kernel()) kernel_log_.catch_up();
    follow_limit();
    follow_steps();
    find_kills();
    find_throttling();

    const auto now = Clock::now();
    if (danger_began_ && now > *danger_began_ + danger_lasts) danger_began_.reset();
    if (pause_ends_ && now >= *pause_ends_) pause_ends_.reset();
    if (!pause_ends_) processes_.release();
    check_level();
    if (report_ && report_->attend()) send_peak();
    hasten_end();
}

// The kernel takes a tenth of a second for a level on a busy node, and a kill may come meanwhile.
void Watch::catch_up() {
    if (levels_to_add_.empty() || cgroup_.version() == CgroupVersion::v2) {
        levels_to_add_.clear();
        return;
    }
    adding_levels_ = std::async(
        std::launch::async, [this, earlier = std::move(adding_levels_), warning = warning_level_,
                             levels = std::exchange(levels_to_add_, {})]() mutable {
            for (const auto& [group, level] : levels) {
                // It fails for a step that has ended meanwhile, which does no harm.
                const auto added = alarms_.add_level(group, level);
                if (!added && level == warning) slurm_->log_error(added.error().message);
            }
            if (earlier.valid()) earlier.get();
        });
}

bool Watch::kernel_has_all_levels() const {
    return levels_to_add_.empty() &&
           (!adding_levels_.valid() || adding_levels_.wait_for(0s) == std::future_status::ready);
}

void Watch::hear(const Alarms::News& news) {
    const auto now = Clock::now();
    for (const auto& group : news.exhausted) {
        if (races_kernel() && !has_ended_job_) pause_before_kill(group);
        exhaustions_.note(group, now);
    }
    if (news.danger) danger_began_ = now;
    under_pressure_ |= news.pressure;
    if (news.danger || (news.pressure && now > last_look_ + 1s && !is_only_reclaiming(cgroup_)))
        look_at_processes();
}

// v1 cannot kill a group as one, but it gives this notice before it kills, and the victim's parent
// hears of the death only when all its memory is freed. Switching the killer off would leave more
// time, but then a read() or write() at the limit fails, and the kernel tells nobody.
void Watch::pause_before_kill(const std::filesystem::path& exhausted) {
    for (const auto& [name, step] : steps_) {
        const auto ended = ended_by_kill(step.wishes, job_.rules);
        if (ended == OnOom::task || (exhausted != name && exhausted != cgroup_.name())) continue;
        pause_ends_ = Clock::now() + pause_lasts;
        processes_.pause(ended == OnOom::job ? cgroup_ : step.cgroup.whole);
        if (ended == OnOom::job) return;
    }
}

void Watch::follow_steps() {
    auto known = std::exchange(steps_, {});
    for (const auto& step : steps_of(cgroup_)) {
        if (auto entry = known.extract(step.whole.name())) {
            steps_.insert(std::move(entry));
            continue;
        }
        alarms_.add_step(step);
        steps_.emplace(step.whole.name(), Step{.cgroup = step, .wishes = {.id = step.id}});
    }
}

void Watch::step_started(const StepWishes& wishes) {
    for (auto& [name, step] : steps_) {
        if (step.cgroup.id != wishes.id) continue;
        step.wishes = wishes;
        const auto& limited = step.cgroup.limited;
        if (const auto limit = limited.limit().value_or(limit_); limit < limit_) {
            levels_to_add_.emplace_back(limited, just_below(limit));
        }
        if (ended_by_kill(wishes, job_.rules) == OnOom::task) continue;
        ends_something_ = true;
        if (wishes.on_oom == OnOom::job) step_may_end_job_ = true;
        // Not on the job's cgroup, which holds Slurm's own processes too.
        if (cgroup_.version() == CgroupVersion::v2) {
            write_kernel_text(limited.folder() / "memory.oom.group", "1");
        }
    }
}

void Watch::set_warning_level() {
    warning_level_ = limit_ / 100 * job_.rules.warning.percent;
    levels_to_add_.emplace_back(cgroup_, *warning_level_);
}

// From 26.05 the memory of a running job can be reduced.
void Watch::follow_limit() {
    const auto limit = ceiling_of(cgroup_).value_or(limit_);
    if (limit == limit_) return;
    // The limit may be a multiple of the request, by AllowedRAMSpace.
    job_.request_mb = job_.request_mb * megabytes(limit) / std::max(megabytes(limit_), Bytes{1});
    limit_ = limit;
    levels_to_add_.emplace_back(cgroup_, just_below(limit_));
    if (warning_level_) set_warning_level();
}

void Watch::look_at_processes() {
    if (Clock::now() > last_look_ + sightings_last) sightings_.clear();
    for (auto& process : processes_.in(cgroup_)) sightings_.push_back(std::move(process));
    sightings_ = largest(std::move(sightings_), processes_shown);
    last_look_ = Clock::now();
}

void Watch::find_kills() {
    for (auto& [name, step] : steps_) {
        const auto kills = step.cgroup.whole.kills().value_or(0);
        if (kills <= std::exchange(step.kills, kills) || step.is_ended || has_ended_job_) continue;
        // The notice of this kill may have come since the alarms were last read.
        hear(alarms_.take());
        pause_ends_.reset();
        handle(step, exhaustions_.cause_of_kill(cgroup_, step.cgroup, Clock::now()), false);
    }
}

void Watch::find_throttling() {
    if (!std::exchange(under_pressure_, false) && throttled_.empty()) return;
    auto before = std::exchange(throttled_, {});
    const auto has_stalled = [&](const Cgroup& group) {
        if (has_ended_job_ || !is_throttled(group)) return false;
        const auto now = Clock::now();
        auto& since = throttled_[group.name()] =
            before.try_emplace(group.name(), now).first->second;
        if (!since || now < *since + throttling_counts_after) return false;
        since.reset();
        return true;
    };
    Step* biggest = nullptr;
    for (auto& [name, step] : steps_) {
        const auto& limited = step.cgroup.limited;
        if (!biggest || limited.usage() > biggest->cgroup.limited.usage()) biggest = &step;
        if (ceiling_of(limited).value_or(limit_) < limit_ && has_stalled(limited))
            handle(step, Hit::step, true);
    }
    if (biggest && has_stalled(cgroup_)) handle(*biggest, Hit::job, true);
}

void Watch::handle(Step& step, Hit hit, bool throttled) {
    const auto ended = ended_by_kill(step.wishes, job_.rules);
    const auto& victims = ended == OnOom::job ? cgroup_ : step.cgroup.whole;
    if (ended != OnOom::task) processes_.pause(victims);
    look_at_processes();
    if (ended != OnOom::task) {
        processes_.kill_all(victims, ended == OnOom::job ? Spare::srun : Spare::nothing);
        // The extern step takes new logins.
        step.is_ended = step.cgroup.id != "extern";
        throttled_.clear();
    }
    if (!throttled) add_victims();

    // A step that has all of the job's memory has no limit of its own.
    const auto step_limit = ceiling_of(step.cgroup.limited).value_or(limit_);
    if (hit == Hit::step && step_limit >= limit_) hit = Hit::job;
    const auto& group = hit == Hit::step ? step.cgroup.limited : cgroup_;
    const auto limit = hit == Hit::step ? step_limit : limit_;
    const bool slurm_ends_it = step.wishes.slurm_ends_it && !throttled && ended == OnOom::task;
    const Incident incident{.fact = {.node = node_,
                                     .step = step.cgroup.id,
                                     .hit = hit,
                                     .limit_mb = megabytes(limit),
                                     .peak_mb = megabytes(group.peak().value_or(limit)),
                                     .ended = slurm_ends_it ? OnOom::step : ended},
                            .throttled = throttled,
                            .slurm_ends_it = slurm_ends_it};

    // The controller takes neither facts nor messages for a job that has ended.
    if (!throttled || ended != OnOom::task) reporter_.record(incident.fact);
    if (report_ && hit == Hit::job) report_->settle().exhaust();
    send_peak();
    reporter_.tell(explain_incident(incident, holders(), job_));
    sightings_.clear();
    if (ended == OnOom::job) {
        has_ended_job_ = true;
        grace_ends_ = Clock::now() + grace;
        reporter_.end_job();
    } else if (const auto id = parse_digits<std::uint32_t>(step.cgroup.id);
               id && ended == OnOom::step) {
        reporter_.end_step(*id);
    }
}

// The kernel counts a kill before it logs it, and leaves some out of its log.
void Watch::add_victims() {
    constexpr int most_tries = 10;
    for (int tries = 0; tries < most_tries && kernel_log_.source() >= 0; ++tries) {
        const auto victims = kernel_log_.take_victims(cgroup_.name());
        sightings_.insert(sightings_.end(), victims.begin(), victims.end());
        if (!victims.empty()) return;
        std::this_thread::sleep_for(10ms);
    }
}

void Watch::check_level() {
    next_sample_.reset();
    if (!warning_level_ || has_ended_job_) return;
    const auto usage = cgroup_.usage();
    const bool above = usage >= *warning_level_;
    if (!above && cgroup_.version() == CgroupVersion::v1 && kernel_has_all_levels()) {
        next_sample_ = 5s;  // the kernel tells when the level is crossed, but not of a new limit
        return;
    }
    const auto held = above ? cgroup_.held() : usage;
    if (held < *warning_level_) {
        using std::chrono::milliseconds;
        constexpr Bytes fast_growth_per_ms = Bytes{2} << 20;
        next_sample_ = std::clamp(milliseconds((*warning_level_ - held) / fast_growth_per_ms),
                                  milliseconds(100ms), milliseconds(2s));
        return;
    }
    warning_level_.reset();
    look_at_processes();
    if (const int signal = job_.rules.warning.signal) {
        const auto processes = read_programs(processes_.in(cgroup_));
        for (const auto& each : recipients(processes, job_.user, signal)) kill(each.pid, signal);
    }
    reporter_.tell(explain_warning(node_, held, limit_, holders()));
}

void Watch::send_peak() {
    if (!report_) return;
    const auto& gauge = report_->settle();
    reporter_.record(PeakFact{.node = node_,
                              .peak_mb = megabytes(gauge.peak()),
                              .request_mb = job_.request_mb,
                              .need_mb = megabytes(gauge.need())});
}

void Watch::task_exited() {
    send_peak();
}

void Watch::script_exited() {
    send_peak();
    const bool others_may_end_it =
        job_.leader != 0 || (job_.rules.on_oom == OnOom::job && job_.nodes > 1);
    if (report_ || others_may_end_it) reporter_.ask_about_job();
}

void Watch::job_is_ending() {
    reporter_.job_is_ending();
    if (grace_ends_) return;
    has_asked_why_ = false;
    if (step_may_end_job_ || may_end_for_memory(job_.rules, job_.leader)) {
        grace_ends_ = Clock::now() + grace;
    }
}

// Slurm gives a process that traps SIGTERM all of KillWait; in a job that ended for memory it is
// killed now. To spare the controller, only a node that still has processes asks why the job ended.
void Watch::hasten_end() {
    if (!grace_ends_ || Clock::now() < *grace_ends_) return;
    if (has_ended_job_ || reporter_.job_ran_out()) {
        processes_.kill_all(cgroup_, reporter_.owes_end() ? Spare::srun : Spare::nothing);
    } else if (!std::exchange(has_asked_why_, true) && has_processes()) {
        reporter_.ask_about_job();
    } else if (reporter_.is_idle()) {
        grace_ends_.reset();
    }
}

bool Watch::has_other_steps() const {
    return std::ranges::any_of(cgroup_.pids(), [&](pid_t pid) {
        return pid != job_.stepd && pid != job_.placeholder && pid != getpid();
    });
}

Holders Watch::holders() const {
    return {.largest = largest(sightings_, processes_shown), .shared = cgroup_.shared()};
}

}  // namespace espalier::enforce
