// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string_view>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "enforce/assignment.hpp"

// How the slurmstepds of a job reach its watcher on the same node. Only root can.

namespace espalier::enforce {

// What a watcher is started with. It reads its assignment from the first, and its log goes to
// slurmstepd through stderr.
enum WatcherDescriptor {
    control_descriptor = 0,
    listener_descriptor = 3,
    presence_descriptor = 4,
    ledger_descriptor = 5,  // see Pause
};

// One write on a connection of its own. The answer is lines to print, ended by closing it; an empty
// line asks for more patience. After an upgrade, new steps talk to old watchers, which read only
// the first byte; so that stays as it is.
struct WatcherRequest {
    enum class Kind : char { step_started = 's', task_exited = 't', script_exited = 'b' };

    Kind kind = Kind::step_started;
    StepWishes step = {};  // only with step_started

    bool operator==(const WatcherRequest&) const = default;
};

std::string encode_request(const WatcherRequest& request);
WatcherRequest decode_request(std::string_view text);

inline constexpr const char* run_folder = "/run/espalier";
Result<void> make_run_folder();

std::string socket_path(std::string_view node, std::uint32_t job);
Result<Descriptor> listen_at(const std::string& path);

// Does nothing if the job has no watcher. Fails if that is silent for so long.
Result<void> ask_watcher(const std::string& path, const WatcherRequest& request,
                         std::chrono::seconds patience,
                         const std::function<void(std::string_view)>& print_line);

}  // namespace espalier::enforce
