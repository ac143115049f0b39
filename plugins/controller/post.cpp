// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/post.hpp"

#include <dlfcn.h>

#include <condition_variable>
#include <csignal>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "base/process.hpp"
#include "controller/accounting.hpp"
#include "controller/current_cluster.hpp"
#include "controller/log.hpp"
#include "job/accounting/outbox.hpp"
#include "slurm/controller/accounting.h"

namespace espalier::controller {
namespace {

using Clock = Outbox::Clock;
using namespace std::chrono_literals;

// However many jobs there are, looking through them holds the lock for a two-hundredth of the time.
constexpr Clock::duration least_search_pause = 2s;
constexpr Clock::duration most_search_pause = 30s;
constexpr int pause_per_search_time = 200;

constexpr std::size_t notes_per_delivery = 2000;
constexpr Clock::duration pause_after_delivery = 2s;  // unless more is due than one takes
constexpr Clock::duration pause_after_failure = 5s;
constexpr Clock::duration pause_between_rounds = 100ms;
constexpr Clock::duration pause_between_complaints = 10min;

// Where the controller's threads leave notes. It fills up only if the disk hangs.
class Letterbox {
public:
    void put(Note note) {
        const std::lock_guard lock(mutex_);
        if (bytes_ > Outbox::default_room) return;
        bytes_ += sizeof note + note.text.size();
        notes_.push_back(std::move(note));
        filled_.notify_one();
    }

    std::vector<Note> take_by(Clock::time_point deadline) {
        std::unique_lock lock(mutex_);
        filled_.wait_until(lock, deadline, [&] { return !notes_.empty(); });
        bytes_ = 0;
        return std::exchange(notes_, {});
    }

private:
    std::mutex mutex_;
    std::condition_variable filled_;
    std::vector<Note> notes_;
    std::size_t bytes_ = 0;
};

// Never destroyed: slurmctld may call exit() while the thread sleeps.
Letterbox& letterbox() {
    static auto* const instance = new Letterbox;
    return *instance;
}

std::string store_program() {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&store_program), &library);
    return std::filesystem::path(library.dli_fname).replace_filename("espalier-store");
}

class Carrier {
public:
    void do_round() {
        auto notes = letterbox().take_by(next_chore());
        if (Clock::now() >= next_search_ || (!outbox_ && !notes.empty())) search(notes);
        if (!outbox_) return;
        complain(outbox_->add(notes, Clock::now()));
        // The file now belongs to the next controller.
        if (!esp_is_in_control()) return outbox_.reset();
        if (answer_.valid() && answer_.wait_for(0s) == std::future_status::ready) settle(*outbox_);
        if (!answer_.valid() && Clock::now() >= next_delivery_) deliver(*outbox_);
    }

private:
    Clock::time_point next_chore() const {
        if (!outbox_) return next_search_;
        if (answer_.valid()) return Clock::now();
        return std::min(next_search_, std::max(next_delivery_, outbox_->next_due()));
    }

    // A backup that stands by finds no jobs, and opens no outbox.
    void search(std::vector<Note>& notes) {
        if (!outbox_) ended_ = {};
        std::filesystem::path file;
        Clock::duration taken{};
        auto look = [&] {
            const auto start = Clock::now();
            const auto storage = esp_storage_read();
            command_ = {store_program(), storage.slurm_conf, storage.cluster};
            file = std::filesystem::path(esp_state_folder()) / "espalier.unsent";
            if (const auto cluster = current_cluster())
                std::ranges::move(ended_.find(*cluster), std::back_inserter(notes));
            taken = Clock::now() - start;
        };
        esp_with_jobs_readable(
            [](void* work) {
                guarded("looking for ended jobs", *static_cast<decltype(look)*>(work));
            },
            &look);
        next_search_ = Clock::now() + std::clamp(taken * pause_per_search_time, least_search_pause,
                                                 most_search_pause);
        if (!outbox_ && !file.empty()) complain(outbox_.emplace(file).load(Clock::now()));
    }

    void deliver(const Outbox& outbox) {
        sent_ = outbox.due(Clock::now(), notes_per_delivery);
        if (sent_.empty()) return;
        std::string lines;
        for (const auto& note : sent_) lines += encode_note(note) + '\n';
        answer_ = std::async(std::launch::async, [command = command_, input = std::move(lines)] {
            return lines_from(command, input);
        });
    }

    void settle(Outbox& outbox) {
        auto settled = answer_.get();
        const auto now = Clock::now();
        const bool was_failing = std::exchange(is_failing_, !settled);
        if (!settled) {
            next_delivery_ = now + pause_after_failure;
            if (!was_failing)
                log(ESP_LOG_ERROR, "jobs' records wait for slurmdbd: {}", settled.error().message);
            return;
        }
        if (was_failing) log(ESP_LOG_INFO, "slurmdbd takes jobs' records again");
        next_delivery_ = sent_.size() == notes_per_delivery ? now : now + pause_after_delivery;
        complain(outbox.settle(sent_, std::move(*settled), now));
    }

    void complain(const Result<void>& outcome) {
        if (outcome || Clock::now() < next_complaint_) return;
        log(ESP_LOG_ERROR, "{}", outcome.error().message);
        next_complaint_ = Clock::now() + pause_between_complaints;
    }

    std::optional<Outbox> outbox_;
    EndedJobs ended_;
    std::vector<std::string> command_;
    std::vector<Note> sent_;
    std::future<Result<std::vector<std::string>>> answer_;
    bool is_failing_ = false;
    Clock::time_point next_search_;
    Clock::time_point next_delivery_;
    Clock::time_point next_complaint_;
};

[[noreturn]] void carry() {
    // They are for Slurm's threads; and espalier-store may die before it has read its input.
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    for (Carrier carrier;;) {
        const bool went_well = guarded("carrying records to slurmdbd", [&] { carrier.do_round(); });
        std::this_thread::sleep_for(went_well ? pause_between_rounds : pause_after_failure);
    }
}

}  // namespace

void open_post() {
    static std::once_flag started;
    std::call_once(started, [] { std::thread(carry).detach(); });
}

void post(Note note) {
    letterbox().put(std::move(note));
}

}  // namespace espalier::controller
