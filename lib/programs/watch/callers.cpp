// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/watch/callers.hpp"

#include <sys/socket.h>

#include <array>

namespace espalier::enforce {
namespace {

using namespace std::chrono_literals;
using Kind = WatcherRequest::Kind;

// A step gives up on a watcher that is silent for 20 s.
constexpr auto sign_of_life = 5s;
// Below UnkillableStepTimeout's default, after which Slurm would drain the node.
constexpr auto longest_wait = 15s;
// For the controller's return. The step could not report its end before that anyway.
constexpr auto longest_outage = 1h;

}  // namespace

std::vector<Callers::Caller> Callers::accept_all() {
    constexpr timeval patience{.tv_sec = 1, .tv_usec = 0};
    constexpr std::size_t at_once = 256;
    std::vector<Caller> callers;
    while (callers.size() < at_once) {
        Descriptor peer(accept(listener_descriptor, nullptr, nullptr));
        if (!peer) break;
        for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
            setsockopt(peer.get(), SOL_SOCKET, option, &patience, sizeof patience);
        }
        std::array<char, 256> text{};
        const auto length = read(peer.get(), text.data(), text.size());
        if (length <= 0) continue;
        callers.push_back({.peer = std::move(peer),
                           .request = decode_request(std::string_view(text.data(), length))});
    }
    return callers;
}

void Callers::serve(Watch& watch) {
    // In this order, the counters are read after each caller's task has exited.
    auto callers = accept_all();
    watch.attend();
    for (auto& caller : callers) {
        if (caller.request.kind == Kind::step_started) {
            watch.step_started(caller.request.step);
        } else if (caller.request.kind == Kind::task_exited) {
            watch.task_exited();
            waiting_.push_back(std::move(caller));
        } else if (caller.request.kind == Kind::script_exited) {
            watch.script_exited();
            // It gets the lines that are left to print, since its output is the job's own.
            waiting_.insert(waiting_.begin(), std::move(caller));
        }
    }
    for (auto& caller : std::exchange(waiting_, {})) {
        if (!answer(caller, watch.reporter())) waiting_.push_back(std::move(caller));
    }
}

// True if that was the last of the answer.
bool Callers::answer(Caller& caller, Reporter& reporter) {
    const auto now = Clock::now();
    const bool is_script = caller.request.kind == Kind::script_exited;
    if (reporter.owes_end()) caller.owed = now;
    const bool is_last = !reporter.holds(is_script) || now >= caller.owed + longest_wait ||
                         now >= caller.called + longest_outage;
    auto lines = reporter.take_undelivered();
    if (is_last) {
        const auto report = is_script ? reporter.closing_report() : reporter.take_unrecorded_peak();
        lines.insert(lines.end(), report.begin(), report.end());
    }
    std::string text = now >= caller.answered + sign_of_life ? "\n" : "";
    for (const auto& line : lines) text += line + '\n';
    if (text.empty()) return is_last;
    caller.answered = now;
    return send(caller.peer.get(), text.data(), text.size(), 0) < 0 || is_last;
}

void Callers::limit(Patience& patience) const {
    for (const auto& caller : waiting_) patience.until(caller.answered + sign_of_life);
}

}  // namespace espalier::enforce
