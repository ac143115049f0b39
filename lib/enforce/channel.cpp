// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/channel.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>

#include "base/text.hpp"

namespace espalier::enforce {
namespace {

constexpr std::string_view slurm_ends_it_word = "oom-kill-step";

tl::unexpected<Error> cannot(std::string_view task, std::string_view path) {
    const auto cause = last_error();
    return failure(fmt::format("cannot {} {} ({})", task, path, cause));
}

// `call` is bind or connect.
int address(auto call, const Descriptor& socket, const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

}  // namespace

// "s 3 step oom-kill-step". Words that a later release adds are passed over.
std::string encode_request(const WatcherRequest& request) {
    std::string text(1, static_cast<char>(request.kind));
    if (request.kind != WatcherRequest::Kind::step_started) return text;
    text += " " + request.step.id;
    if (request.step.on_oom) text += fmt::format(" {}", name_of(*request.step.on_oom));
    if (request.step.slurm_ends_it) text += fmt::format(" {}", slurm_ends_it_word);
    return text;
}

WatcherRequest decode_request(std::string_view text) {
    WatcherRequest request;
    if (!text.empty()) request.kind = static_cast<WatcherRequest::Kind>(text.front());
    const auto words = split(text, ' ');
    if (words.size() > 1) request.step.id = words[1];
    for (const auto word : words) {
        request.step.slurm_ends_it |= word == slurm_ends_it_word;
        for (const auto rule : {OnOom::task, OnOom::step, OnOom::job}) {
            if (word == name_of(rule)) request.step.on_oom = rule;
        }
    }
    return request;
}

Result<void> make_run_folder() {
    if (mkdir(run_folder, S_IRWXU) == 0 || errno == EEXIST) return {};
    return cannot("make", run_folder);
}

// A host may run several slurmds. The job comes first, in case the name must be cut short.
std::string socket_path(std::string_view node, std::uint32_t job) {
    return fmt::format("{}/job-{}.{:.64}", run_folder, job, node);
}

Result<Descriptor> listen_at(const std::string& path) {
    Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    unlink(path.c_str());
    if (!listener || !make_run_folder() || address(bind, listener, path) != 0 ||
        listen(listener.get(), SOMAXCONN) != 0) {
        return cannot("listen at", path);
    }
    return listener;
}

Result<void> ask_watcher(const std::string& path, const WatcherRequest& request,
                         std::chrono::seconds patience,
                         const std::function<void(std::string_view)>& print_line) {
    const timeval timeout{.tv_sec = patience.count(), .tv_usec = 0};
    const Descriptor peer(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
        setsockopt(peer.get(), SOL_SOCKET, option, &timeout, sizeof timeout);
    }
    const auto question = encode_request(request);
    if (address(connect, peer, path) != 0 ||
        send(peer.get(), question.data(), question.size(), MSG_NOSIGNAL) < 0) {
        if (errno == EAGAIN) return cannot("reach the watcher at", path);
        return {};
    }
    std::string line;
    std::array<char, 4096> buffer{};
    for (;;) {
        const auto length = TEMP_FAILURE_RETRY(read(peer.get(), buffer.data(), buffer.size()));
        if (length < 0 && errno == EAGAIN) return cannot("get the watcher's answer at", path);
        if (length <= 0) return {};
        for (const char next : std::string_view(buffer.data(), length)) {
            if (next != '\n') line += next;
            if (next == '\n' && !line.empty()) print_line(std::exchange(line, {}));
        }
    }
}

}  // namespace espalier::enforce
