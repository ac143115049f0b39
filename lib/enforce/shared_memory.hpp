// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <ctime>
#include <filesystem>

// Removing what jobs leave in shared memory. Call these with the user's own rights.

namespace espalier::enforce {

struct Removed {
    unsigned count = 0;
    unsigned failures = 0;
};

// The user's entries of a folder such as /dev/shm that were made at `since` or later. Follows no
// link, and enters no other file system.
Removed remove_shared_files(const std::filesystem::path& folder, uid_t user, timespec since);

// Likewise the user's System V segments, unless a process has them attached.
Removed remove_shared_segments(uid_t user, std::time_t since);

}  // namespace espalier::enforce
