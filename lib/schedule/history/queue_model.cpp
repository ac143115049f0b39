// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/history/queue_model.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

#include "schedule/history/calendar.hpp"
#include "schedule/span_wait.hpp"

namespace espalier {
namespace {

constexpr auto never = Calendar::never;

// Backfill runs at each change, unless its last cycle was much work, counted in nodes times plans.
// Then it pauses, as Slurm's does for the length of its cycle and bf_interval.
constexpr std::time_t work_without_pause = 10'000;
constexpr std::time_t work_per_second = 800;
constexpr std::time_t longest_pause = 60;

// Stands in for Slurm's test of one job, so that the controller's own code decides on its span.
class CalendarTrials : public Trials {
public:
    CalendarTrials(const Calendar& calendar, const Calendar::Wanted& job)
        : calendar_(calendar), job_(job) {}

    Outcome run(const Trial& trial) override {
        if (trial.question == Question::start_ever)
            return {.fits = true, .level = job_.shape.idle_level};
        const bool waits = trial.question == Question::start_when && !trial.only_of_the_present;
        auto wanted = job_;
        wanted.until = waits ? trial.latest_start.value_or(never) : now();
        wanted.max_level = trial.max_level;
        wanted.exact_up_to_level = trial.exact_up_to_level;
        wanted.is_plan = trial.question == Question::start_when;
        // A plan for a job with a span may end with the trial that it began with.
        if (!first_ || first_->trial != trial) {
            slot = waits || calendar_.has_enough_nodes(wanted) ? calendar_.first_slot(wanted)
                                                               : std::nullopt;
            if (!first_) first_ = Answer{trial, slot};
        } else {
            slot = first_->slot;
        }
        if (!slot) return {};
        return {.fits = true, .start = slot->start, .level = slot->level};
    }

    std::time_t now() const override { return job_.from; }

    std::optional<Calendar::Slot> slot;  // of the last trial

private:
    struct Answer {
        Trial trial;
        std::optional<Calendar::Slot> slot;
    };

    const Calendar& calendar_;
    Calendar::Wanted job_;
    std::optional<Answer> first_;
};

class QueueModel {
public:
    QueueModel(const Workload& workload, const Span& span, const Progress& progress)
        : workload_(workload),
          areas_(workload.areas()),
          effort_(BackfillEffort::for_cluster(workload.capacities().size())),
          calendar_(workload),
          tally_(workload, progress),
          queues_(areas_.size()) {
        for (const auto& area : areas_)
            spans_.push_back(workload.cluster().policy.rules_for(area.partition).span_for(span));
    }

    Run run() && {
        const auto jobs = workload_.jobs();
        std::vector<std::size_t> arrivals(jobs.size());
        std::iota(arrivals.begin(), arrivals.end(), 0);
        std::ranges::stable_sort(arrivals, {}, [&](auto job) { return arrival_of(jobs[job]); });
        std::time_t rested = 0;
        auto next_cycle = never;
        for (std::size_t arrived = 0;;) {
            now_ = std::min({arrived < jobs.size() ? jobs[arrivals[arrived]].queued : never,
                             ends_.empty() ? never : ends_.begin()->first,
                             lapses_.empty() ? never : lapses_.top(), next_cycle});
            if (now_ == never) return std::move(tally_).result(exceptions_);
            for (; !ends_.empty() && ends_.begin()->first <= now_; ends_.erase(ends_.begin()))
                calendar_.end(ends_.begin()->second);
            while (!lapses_.empty() && lapses_.top() <= now_) lapses_.pop();
            for (; arrived < jobs.size() && jobs[arrivals[arrived]].queued <= now_; ++arrived)
                enqueue(arrivals[arrived], arrived);
            start_in_order();
            next_cycle = now_ < rested ? rested : never;
            if (now_ >= rested) rested = now_ + pause_after(backfill());
        }
    }

private:
    struct Waiter {
        std::size_t job = 0;
        std::pair<std::int64_t, std::size_t> rank;  // the least goes first
        Span span;
        std::optional<std::time_t> wait_began = {};
        std::optional<Waiting> held = {};  // once its span has kept it from starting
        bool has_started = false;
    };

    // Within one second, Slurm's numbers tell the order.
    static std::tuple<std::time_t, std::size_t, std::string_view> arrival_of(const PastJob& job) {
        return {job.queued, job.id.size(), job.id};
    }

    std::time_t pause_after(std::size_t plans) const {
        const auto work = static_cast<std::time_t>(plans * workload_.capacities().size());
        return std::clamp<std::time_t>((work - work_without_pause) / work_per_second, 0,
                                       longest_pause);
    }

    void enqueue(std::size_t job, std::size_t arrival) {
        const auto& shape = workload_.shape_of(job);
        auto span = spans_[shape.area];
        if (lasting_limit(span) < shape.best_level) {
            span.level = shape.best_level;
            ++exceptions_;
        }
        queues_[shape.area].push_back(
            {.job = job,
             .rank = {-std::int64_t{areas_[shape.area].priority_tier}, arrival},
             .span = span});
    }

    // A job that ran past its limit is known to have needed that long.
    Calendar::Wanted wanted_by(const Waiter& waiter) const {
        const auto& job = workload_.jobs()[waiter.job];
        return {.shape = workload_.shape_of(waiter.job),
                .limit = std::max({job.limit, job.seconds(), std::time_t{1}}),
                .from = now_};
    }

    // What it takes for a test to start the job, or to begin its wait for its span.
    Calendar::Wanted least_for(const Waiter& waiter) const {
        auto wanted = wanted_by(waiter);
        if (waiter.held && now_ < waiter.held->until.value_or(never))
            wanted.max_level = waiter.held->level.value_or(unlimited);
        return wanted;
    }

    // Starts the job if it can start now. Else, for Question::start_when, books nodes for it.
    void test(Waiter& waiter, Question question) {
        auto wanted = wanted_by(waiter);
        CalendarTrials trials(calendar_, wanted);
        const auto verdict = decide_span({.question = question,
                                          .span = waiter.span,
                                          .wait_began = waiter.wait_began,
                                          .is_backfill = question == Question::start_when},
                                         trials);
        if (verdict.wake_at && !waiter.wait_began) lapses_.push(*verdict.wake_at);
        waiter.wait_began = verdict.wait_began;
        if (verdict.waiting && verdict.waiting->level_now) waiter.held = verdict.waiting;
        auto& slot = trials.slot;
        if (!verdict.fits || !slot) return;
        if (verdict.start) {
            wanted.from = slot->start = *verdict.start;
            wanted.is_plan = true;
            if (!calendar_.is_unbooked(slot->placement.nodes, slot->start, wanted.limit))
                slot = calendar_.first_slot(wanted);
        }
        if (!slot) return;
        if (slot->start > now_)
            return calendar_.book(slot->placement.nodes, slot->start, wanted.limit);

        // As in Slurm, its nodes are chosen afresh when it starts.
        if (question == Question::start_when) return test(waiter, Question::start_now);

        const auto job = waiter.job;
        ends_.emplace(now_ + workload_.jobs()[job].seconds(),
                      calendar_.start(slot->placement.nodes, wanted.shape.need,
                                      workload_.cpus_of(job), now_ + wanted.limit));
        tally_.add(job, now_, Position::under(slot->placement.top, *workload_.area_of(job).fabric));
        waiter.has_started = true;
    }

    // Slurm's main scheduler: a job that cannot start stops all that share nodes with it.
    void start_in_order() {
        std::vector<std::size_t> open;
        for (std::size_t area = 0; area < queues_.size(); ++area) {
            if (!queues_[area].empty()) open.push_back(area);
        }
        while (!open.empty()) {
            const auto area =
                std::ranges::min(open, {}, [&](auto at) { return queues_[at].front().rank; });
            auto& queue = queues_[area];
            if (calendar_.has_enough_nodes(least_for(queue.front())))
                test(queue.front(), Question::start_now);
            if (queue.front().has_started) {
                queue.pop_front();
                if (queue.empty()) std::erase(open, area);
            } else {
                std::erase_if(open, [&](auto other) {
                    return areas_[other].nodes.count_shared(areas_[area].nodes) > 0;
                });
            }
        }
    }

    std::vector<Waiter*> heads_of_queues() {
        std::vector<Waiter*> heads;
        for (auto& queue : queues_) {
            const auto merged = std::ssize(heads);
            for (std::size_t at = 0; at < std::min(queue.size(), effort_.jobs_tested); ++at)
                heads.push_back(&queue[at]);
            std::ranges::inplace_merge(heads, heads.begin() + merged, {}, &Waiter::rank);
        }
        return heads;
    }

    // One cycle, which returns the number of its plans. A plan matters only to later jobs that
    // could start now, so it is made only when such a job is found.
    std::size_t backfill() {
        const auto waiters = heads_of_queues();
        std::vector<Calendar::Wanted> hopeless;
        std::size_t plans = 0;
        std::size_t tested = 0;
        const auto test_next = [&] {
            auto& waiter = *waiters[tested++];
            test(waiter, plans < effort_.jobs_planned ? Question::start_when : Question::start_now);
            if (!waiter.has_started && plans < effort_.jobs_planned) ++plans;
        };
        // The first has just been tried.
        for (std::size_t at = 1; at < waiters.size(); ++at) {
            while (tested <= at && may_start(least_for(*waiters[at]), hopeless)) {
                if (plans == effort_.jobs_planned) tested = at;
                test_next();
            }
        }
        calendar_.drop_bookings();
        for (auto& queue : queues_) {
            const auto last = queue.begin() + static_cast<std::ptrdiff_t>(
                                                  std::min(queue.size(), effort_.jobs_tested));
            queue.erase(std::remove_if(queue.begin(), last, std::mem_fn(&Waiter::has_started)),
                        last);
        }
        return plans;
    }

    // Room only shrinks during a cycle, so a job that asks no less than one that failed fails too.
    bool may_start(const Calendar::Wanted& job, std::vector<Calendar::Wanted>& hopeless) const {
        const auto asks_no_more = [&](const Calendar::Wanted& failed) {
            const auto& less = failed.shape.need;
            const auto& more = job.shape.need;
            return less.nodes <= more.nodes && failed.limit <= job.limit &&
                   failed.max_level >= job.max_level && failed.shape.area == job.shape.area &&
                   less.is_whole <= more.is_whole && less.cpus_per_node <= more.cpus_per_node &&
                   less.gpus_per_node <= more.gpus_per_node;
        };
        if (std::any_of(hopeless.rbegin(), hopeless.rend(), asks_no_more)) return false;
        if (calendar_.has_enough_nodes(job)) return true;
        hopeless.push_back(job);
        return false;
    }

    const Workload& workload_;
    std::span<const Area> areas_;
    BackfillEffort effort_;
    Calendar calendar_;
    RunTally tally_;
    std::vector<Span> spans_;                 // by area, as is the next
    std::vector<std::deque<Waiter>> queues_;  // in order
    std::multimap<std::time_t, Calendar::Running::const_iterator> ends_;
    std::priority_queue<std::time_t, std::vector<std::time_t>, std::greater<>> lapses_;
    std::time_t now_ = 0;
    std::size_t exceptions_ = 0;
};

}  // namespace

BackfillEffort BackfillEffort::for_cluster(std::size_t nodes) {
    return {.jobs_planned =
                std::clamp<std::size_t>(50'000 / std::max<std::size_t>(nodes, 1), 10, 100)};
}

Run replay_through_queue(const Workload& workload, const Span& span, const Progress& progress) {
    return QueueModel(workload, span, progress).run();
}

}  // namespace espalier
