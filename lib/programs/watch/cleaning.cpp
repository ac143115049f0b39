// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/watch/cleaning.hpp"

#include <fmt/format.h>
#include <grp.h>
#include <sys/file.h>

#include "enforce/presence.hpp"
#include "enforce/processes.hpp"
#include "enforce/shared_memory.hpp"

namespace espalier::enforce {

void clean_shared_memory(int presence, const Assignment& job, SlurmCalls& slurm) {
    // Of jobs that end together, the last to let go gets the lock.
    flock(presence, LOCK_UN);
    if (flock(presence, LOCK_EX | LOCK_NB) != 0) return;
    const auto since = start_of_leftovers(presence);
    // What root has there is the system's.
    if (!since || job.user == 0 || runs_in_a_job(job.user)) return;

    // The real id stays root's, so the user can neither signal nor trace this process.
    if (setgroups(0, nullptr) != 0 || setegid(job.group) != 0 || seteuid(job.user) != 0) {
        slurm.log_error("could not become the user to clean up: " + last_error());
        return;
    }
    // The user's next job is waiting, and a file system that the user mounted may never answer.
    alarm(6);
    const auto files = remove_shared_files("/dev/shm", job.user, *since);
    const auto segments = remove_shared_segments(job.user, since->tv_sec);
    std::ignore = ftruncate(presence, 0);
    if (files.count + segments.count + files.failures + segments.failures == 0) return;
    slurm.log(fmt::format("clean_shm: removed {} from /dev/shm and {} System V; {} would not go",
                          files.count, segments.count, files.failures + segments.failures));
}

}  // namespace espalier::enforce
