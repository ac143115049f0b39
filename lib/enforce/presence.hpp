// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <ctime>
#include <filesystem>
#include <optional>

#include "base/descriptor.hpp"
#include "base/error.hpp"

// How the jobs of one user on a host know of each other, for clean_shm.

namespace espalier::enforce {

// A file in `folder`, on which each job of the user holds a shared lock. `cleans`: the job has
// clean_shm.
Result<Descriptor> declare_presence(const std::filesystem::path& folder, uid_t user, bool cleans);

// Since when the user has had a job with clean_shm here without a break. What was made before is
// not those jobs'.
std::optional<timespec> start_of_leftovers(int presence);

}  // namespace espalier::enforce
