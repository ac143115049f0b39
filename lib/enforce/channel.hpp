// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <ctime>
#include <optional>
#include <string_view>

#include "base/descriptor.hpp"
#include "base/error.hpp"

// How the slurmstepds of a job reach its watcher on the same node. Only root can.

namespace espalier::enforce {

// What a watcher is started with. It reads its assignment from the first, and its log goes to
// slurmstepd through stderr.
enum WatcherDescriptor { control_descriptor = 0, listener_descriptor = 3, presence_descriptor = 4 };

// One byte on a connection of its own. The answer is lines to print, ended by closing it. After an
// upgrade, new steps talk to old watchers, so these stay as they are.
enum class WatcherRequest : char { step_started = 's', task_exited = 't', script_exited = 'b' };

std::string socket_path(std::string_view node, std::uint32_t job);
Result<Descriptor> listen_at(const std::string& path);

// Returns nothing if the job has no watcher. Does not wait after step_started.
Result<std::string> ask_watcher(const std::string& path, WatcherRequest request);

// A file on which each job of the user on this host holds a shared lock.
Result<Descriptor> declare_presence(uid_t user);

// That file also holds the start of the earliest job whose shared memory is yet to be removed. The
// first call sets that to now.
void set_start_of_leftovers(int presence);
std::optional<std::time_t> start_of_leftovers(int presence);

}  // namespace espalier::enforce
