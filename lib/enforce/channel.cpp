// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/channel.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <chrono>
#include <thread>

namespace espalier::enforce {
namespace {

using namespace std::chrono_literals;

constexpr const char* folder = "/run/espalier";

tl::unexpected<Error> cannot(std::string_view task, std::string_view path) {
    const auto cause = last_error();
    return failure(fmt::format("cannot {} {} ({})", task, path, cause));
}

bool make_folder() {
    return mkdir(folder, S_IRWXU) == 0 || errno == EEXIST;
}

// `call` is bind or connect.
int address(auto call, const Descriptor& socket, const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

}  // namespace

// A host may run several slurmds. The job comes first, in case the name must be cut short.
std::string socket_path(std::string_view node, std::uint32_t job) {
    return fmt::format("{}/job-{}.{:.64}", folder, job, node);
}

Result<Descriptor> listen_at(const std::string& path) {
    Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    unlink(path.c_str());
    if (!listener || !make_folder() || address(bind, listener, path) != 0 ||
        listen(listener.get(), SOMAXCONN) != 0) {
        return cannot("listen at", path);
    }
    return listener;
}

Result<std::string> ask_watcher(const std::string& path, WatcherRequest request) {
    // Below UnkillableStepTimeout's default, after which Slurm would drain the node.
    constexpr timeval patience{.tv_sec = 20, .tv_usec = 0};
    const Descriptor peer(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
        setsockopt(peer.get(), SOL_SOCKET, option, &patience, sizeof patience);
    }
    if (address(connect, peer, path) != 0 || send(peer.get(), &request, 1, MSG_NOSIGNAL) != 1) {
        if (errno == EAGAIN) return cannot("reach the watcher at", path);
        return "";
    }
    if (request == WatcherRequest::step_started) return "";
    std::string answer;
    std::array<char, 4096> buffer{};
    for (;;) {
        const auto length = TEMP_FAILURE_RETRY(read(peer.get(), buffer.data(), buffer.size()));
        if (length < 0 && errno == EAGAIN) return cannot("get the watcher's answer at", path);
        if (length <= 0) return answer;
        answer.append(buffer.data(), length);
    }
}

Result<Descriptor> declare_presence(uid_t user) {
    const auto path = fmt::format("{}/user-{}", folder, user);
    if (!make_folder()) return cannot("make", folder);
    Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!file) return cannot("open", path);
    // The user's last job may still be cleaning up, and slurmd is waiting for this one.
    for (auto waited = 0ms; flock(file.get(), LOCK_SH | LOCK_NB) != 0; waited += 20ms) {
        if (waited > 8s) return cannot("lock", path);
        std::this_thread::sleep_for(20ms);
    }
    return file;
}

void set_start_of_leftovers(int presence) {
    const auto now = std::time(nullptr);
    if (!start_of_leftovers(presence)) std::ignore = pwrite(presence, &now, sizeof now, 0);
}

std::optional<std::time_t> start_of_leftovers(int presence) {
    std::time_t since = 0;
    if (pread(presence, &since, sizeof since, 0) != sizeof since) return std::nullopt;
    return since;
}

}  // namespace espalier::enforce
