// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/presence.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <chrono>
#include <thread>

namespace espalier::enforce {
namespace {

using namespace std::chrono_literals;

tl::unexpected<Error> cannot(std::string_view task, const std::filesystem::path& path) {
    const auto cause = last_error();
    return failure(fmt::format("cannot {} {} ({})", task, path.native(), cause));
}

// Jobs that clean also hold a lock of fcntl()'s kind, which does not meet those of flock(). Returns
// whether another held it already.
bool join_cleaners(int presence) {
    struct flock other {};
    other.l_type = F_WRLCK;
    const bool has_company = fcntl(presence, F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK;
    struct flock own {};
    own.l_type = F_RDLCK;
    fcntl(presence, F_OFD_SETLK, &own);
    return has_company;
}

}  // namespace

Result<Descriptor> declare_presence(const std::filesystem::path& folder, uid_t user, bool cleans) {
    const auto path = folder / fmt::format("user-{}", user);
    Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!file) return cannot("open", path);
    // First, so that a job which sees this one, and leaves the cleaning to it, has been seen too.
    const bool has_company = cleans && join_cleaners(file.get());
    // The user's last job may still be cleaning up, and slurmd is waiting for this one.
    for (auto waited = 0ms; flock(file.get(), LOCK_SH | LOCK_NB) != 0; waited += 20ms) {
        if (waited > 8s) return cannot("lock", path);
        std::this_thread::sleep_for(20ms);
    }
    if (cleans && (!has_company || !start_of_leftovers(file.get()))) {
        // The clock by which files get their times.
        timespec now{};
        clock_gettime(CLOCK_REALTIME_COARSE, &now);
        std::ignore = pwrite(file.get(), &now, sizeof now, 0);
    }
    return file;
}

// An earlier release wrote only the seconds.
std::optional<timespec> start_of_leftovers(int presence) {
    timespec since{};
    const auto length = pread(presence, &since, sizeof since, 0);
    if (length < static_cast<ssize_t>(sizeof since.tv_sec)) return std::nullopt;
    return since;
}

}  // namespace espalier::enforce
