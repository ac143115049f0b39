// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/courier.hpp"

#include <fmt/format.h>
#include <sys/eventfd.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/descriptor.hpp"

namespace espalier::enforce {

using namespace std::chrono_literals;

// What the two threads share.
class Courier::Desk : public std::enable_shared_from_this<Desk> {
public:
    struct Entry {
        Errand errand;
        Clock::time_point sent = Clock::now();
        bool succeeded = false;
        MemoryStatus status = {};
    };

    explicit Desk(SlurmCalls& slurm) : slurm_(&slurm) {}

    int bell() const { return bell_.get(); }
    bool is_replaced() const { return is_replaced_; }

    void add(Errand errand) {
        const std::scoped_lock lock(mutex_);
        entries_.push_back({.errand = std::move(errand)});
        // Most watchers never call.
        if (!std::exchange(has_thread_, true)) {
            std::thread([desk = shared_from_this()] { desk->serve(); }).detach();
        }
        changed_.notify_one();
    }

    std::optional<Entry> take_finished() {
        const std::scoped_lock lock(mutex_);
        eventfd_t rings = 0;
        eventfd_read(bell_.get(), &rings);
        if (finished_ == 0) return std::nullopt;
        auto entry = std::move(entries_.front());
        entries_.pop_front();
        --finished_;
        return entry;
    }

    std::optional<Clock::time_point> oldest() {
        const std::scoped_lock lock(mutex_);
        return entries_.empty() ? std::nullopt : std::optional(entries_.front().sent);
    }

    void close() {
        const std::scoped_lock lock(mutex_);
        is_closed_ = true;
        changed_.notify_one();
    }

private:
    void serve() {
        std::unique_lock lock(mutex_);
        for (;;) {
            changed_.wait(lock, [&] { return is_closed_ || finished_ < entries_.size(); });
            if (is_closed_) return;
            // A deque leaves it in place while others come and go at the ends.
            auto& entry = entries_[finished_];
            lock.unlock();
            try {
                entry.succeeded = perform(entry.errand, entry.status);
            } catch (const std::exception& error) {
                slurm_->log_error(error.what());
            }
            lock.lock();
            ++finished_;
            eventfd_write(bell_.get(), 1);
        }
    }

    bool perform(const Errand& errand, MemoryStatus& status) {
        constexpr int most_tries = 3;
        Result<void> outcome;
        for (int tries = 0; tries < most_tries && !is_replaced_; ++tries) {
            if (errand.needs_status || tries > 0) {
                status = await_status(errand);
                is_replaced_ = status.standing == Standing::replaced;
                if (is_replaced_) {
                    slurm_->log("the job has gone on without this run of it, and is left alone");
                }
                if (is_replaced_ || (tries > 0 && status.standing == Standing::ended)) return false;
            }
            outcome = errand.work(*slurm_, status);
            if (outcome) return true;
        }
        if (!outcome) {
            slurm_->log_error(
                fmt::format("could not {}: {}", errand.purpose, outcome.error().message));
        }
        return false;
    }

    MemoryStatus await_status(const Errand& errand) {
        for (auto pause = 1s;; pause = std::min(pause + 1s, 5s)) {
            auto status = slurm_->read_job();
            if (status) return std::move(*status);
            if (pause == 1s) {
                slurm_->log_error(fmt::format("waiting for the controller, to {}: {}",
                                              errand.purpose, status.error().message));
            }
            std::this_thread::sleep_for(pause);
        }
    }

    SlurmCalls* slurm_;
    Descriptor bell_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    std::atomic<bool> is_replaced_ = false;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Entry> entries_;
    std::size_t finished_ = 0;  // the first so many of them
    bool has_thread_ = false;
    bool is_closed_ = false;
};

Courier::Courier(SlurmCalls& slurm) : desk_(std::make_shared<Desk>(slurm)) {}

Courier::~Courier() {
    desk_->close();
}

void Courier::send(Errand errand) {
    desk_->add(std::move(errand));
}

int Courier::source() const {
    return desk_->bell();
}

void Courier::collect() {
    while (const auto entry = desk_->take_finished()) {
        if (entry->errand.done) entry->errand.done(entry->succeeded, entry->status);
    }
}

std::optional<Clock::time_point> Courier::busy_since() const {
    return desk_->oldest();
}

bool Courier::is_dismissed() const {
    return desk_->is_replaced();
}

}  // namespace espalier::enforce
