// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/alarm.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "slurm/controller/daemon.h"

namespace espalier::controller {
namespace {

class Alarm {
public:
    void add(std::time_t when) {
        const std::lock_guard lock(mutex_);
        if (stopped_) return;
        if (times_.insert(when).second) changed_.notify_one();
        if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
    }

    void stop() {
        std::unique_lock lock(mutex_);
        stopped_ = true;
        changed_.notify_one();
        auto thread = std::move(thread_);
        lock.unlock();
        if (thread.joinable()) thread.join();
    }

private:
    void run() {
        std::unique_lock lock(mutex_);
        while (!stopped_) {
            if (times_.empty()) {
                changed_.wait(lock);
                continue;
            }
            const auto now = std::time(nullptr);
            if (*times_.begin() > now) {
                const auto left =
                    std::chrono::seconds(std::min<std::time_t>(*times_.begin() - now, 3600));
                changed_.wait_for(lock, left);
                continue;
            }
            times_.erase(times_.begin(), times_.upper_bound(now));
            esp_wake_scheduler();
        }
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::set<std::time_t> times_;
    std::thread thread_;
    bool stopped_ = false;
};

// Never destroyed: slurmctld may call exit() while the thread sleeps.
Alarm& alarm() {
    static auto* const instance = new Alarm;
    return *instance;
}

}  // namespace

void wake_scheduler_at(std::time_t when) {
    alarm().add(when);
}

void stop_alarm() {
    alarm().stop();
}

}  // namespace espalier::controller
