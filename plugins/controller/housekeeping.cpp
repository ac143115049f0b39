// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/housekeeping.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "controller/comments.hpp"
#include "controller/current_cluster.hpp"
#include "controller/job_fields.hpp"
#include "controller/log.hpp"
#include "slurm/controller/daemon.h"
#include "slurm/controller/job.h"

namespace espalier::controller {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// A submission may wait a while for its lock, so the search is repeated, at doubling intervals.
constexpr Clock::duration first_pause = 2ms;
constexpr Clock::duration last_pause = 8s;
// However many held jobs arrive, searching takes at most a fiftieth of the time.
constexpr int pause_per_search_time = 50;

constexpr Clock::duration pause_for_epilogs = 500ms;

struct Chores {
    std::set<std::uint32_t> jobs;
    std::set<std::uint32_t> completing = {};  // to come back to
    bool search = false;
    Clock::duration search_time{};
};

void tidy(esp_job* handle, const Cluster& cluster, Chores& chores) {
    if (esp_job_holds_resources(handle)) return;
    if (esp_job_is_completing(handle)) chores.completing.insert(esp_job_id(handle));
    SlurmJob job(handle, cluster);
    give_fields_back(job);
    if (esp_job_is_pending(handle) && cluster.is_active()) comment_queued(job);
}

void do_chores(void* context) {
    auto& chores = *static_cast<Chores*>(context);
    guarded("tidying the queue", [&] {
        const auto cluster = current_cluster();
        if (!cluster) return;
        end_pass(*cluster);
        for (const auto id : chores.jobs) {
            if (auto* handle = esp_job_with_id(id)) tidy(handle, *cluster, chores);
        }
        if (!chores.search) return;
        const auto start = Clock::now();
        for (auto* handle : all_jobs()) {
            if (esp_job_priority(handle) == 0 && esp_job_is_pending(handle) &&
                !esp_job_comment(handle))
                tidy(handle, *cluster, chores);
        }
        chores.search_time = Clock::now() - start;
    });
}

class Housekeeper {
public:
    void tidy_soon(std::uint32_t id) {
        const std::lock_guard lock(mutex_);
        jobs_.insert(id);
        wake();
    }

    void search_soon() {
        const std::lock_guard lock(mutex_);
        pause_ = first_pause;
        next_search_ = std::min(next_search_, std::max(Clock::now() + pause_, rested_));
        wake();
    }

    void stop() {
        const std::lock_guard lock(mutex_);
        stopped_ = true;
        changed_.notify_one();
    }

private:
    static constexpr auto never = Clock::time_point::max();

    // Never joined: Slurm may stop its plugins while it holds the lock that the thread waits for.
    void wake() {
        if (!started_ && !stopped_) std::thread([this] { run(); }).detach();
        started_ = true;
        changed_.notify_one();
    }

    void run() {
        std::unique_lock lock(mutex_);
        while (!stopped_) {
            const auto now = Clock::now();
            const bool search = next_search_ <= now;
            if (next_return_ <= now) {
                jobs_.merge(completing_);
                completing_.clear();
                next_return_ = never;
            }
            if (jobs_.empty() && !search) {
                changed_.wait_until(lock, std::min({next_search_, next_return_, now + 1h}));
                continue;
            }
            Chores chores{.jobs = std::exchange(jobs_, {}), .search = search};
            if (search) next_search_ = never;
            lock.unlock();
            esp_with_jobs_locked(do_chores, &chores);
            lock.lock();
            if (search) plan_next_search(chores.search_time);
            completing_.merge(chores.completing);
            if (!completing_.empty())
                next_return_ = std::min(next_return_, Clock::now() + pause_for_epilogs);
        }
    }

    void plan_next_search(Clock::duration search_time) {
        rested_ = Clock::now() + search_time * pause_per_search_time;
        pause_ *= 2;
        if (pause_ <= last_pause) next_search_ = std::max(Clock::now() + pause_, rested_);
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::set<std::uint32_t> jobs_;
    std::set<std::uint32_t> completing_;
    Clock::time_point next_return_ = never;
    Clock::time_point next_search_ = never;
    Clock::time_point rested_;
    Clock::duration pause_ = first_pause;
    bool started_ = false;
    bool stopped_ = false;
};

// Never destroyed: slurmctld may call exit() while the thread sleeps.
Housekeeper& housekeeper() {
    static auto* const instance = new Housekeeper;
    return *instance;
}

}  // namespace

void tidy_job_soon(std::uint32_t id) {
    housekeeper().tidy_soon(id);
}

void look_for_held_jobs_soon() {
    housekeeper().search_soon();
}

void stop_housekeeping() {
    housekeeper().stop();
}

}  // namespace espalier::controller
