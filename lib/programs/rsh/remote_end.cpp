// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/rsh/remote_end.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/process.hpp"
#include "programs/rsh/caller_variables.hpp"
#include "programs/rsh/frames.hpp"
#include "programs/rsh/signal_relay.hpp"

namespace espalier::rsh {
namespace {

bool send(Frame::Kind kind, std::string_view data) {
    static std::mutex one_at_a_time;
    const std::scoped_lock lock(one_at_a_time);
    return write_all(STDOUT_FILENO, encode_frame(kind, data));
}

std::thread forward(int from, Frame::Kind kind) {
    return std::thread([=] {
        drain(from, [&](auto data) { return send(kind, data); });
        close(from);
    });
}

// In the user's shell and home folder.
Result<Child> start_command(const std::string& command) {
    const passwd* user = getpwuid(getuid());
    const char* home = std::getenv("HOME");
    if (home == nullptr && user != nullptr) home = user->pw_dir;
    if (home == nullptr || chdir(home) != 0) {
        send(Frame::Kind::errors, "espalier-rsh: cannot enter the home folder; running in /\n");
    }
    // Accounts that may run jobs but not log in have a shell that refuses.
    const std::string_view shell = user != nullptr ? user->pw_shell : "";
    return start({shell.ends_with("sh") ? std::string(shell) : "/bin/sh", "-c", command});
}

// Some systems export it, and a shell keeps the value that it inherits.
void correct_host_name() {
    utsname host{};
    if (std::getenv("HOSTNAME") != nullptr && uname(&host) == 0)
        setenv("HOSTNAME", host.nodename, 1);
}

int await(pid_t command) {
    for (;;) {
        int status = 0;
        const pid_t ended = wait(&status);
        if (ended == command) return WIFEXITED(status) ? WEXITSTATUS(status) : failure_status;
        if (ended < 0 && errno != EINTR) return failure_status;
    }
}

bool has_descendants() {
    pid_t ended = 0;
    do {
        ended = waitpid(-1, nullptr, WNOHANG);
    } while (ended > 0);
    return ended == 0;
}

}  // namespace

void serve_in_step(const std::string& command) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    change_own_environment(bring_callers_variables_back);
    correct_host_name();
    const auto child = start_command(command);
    if (!child) {
        send(Frame::Kind::errors, fmt::format("espalier-rsh: {}\n", child.error().message));
        send(Frame::Kind::ended, std::to_string(failure_status));
        return;
    }
    relay_signals(child->pid);
    std::thread([to = child->input] {
        drain(STDIN_FILENO, [&](auto data) { return write_all(to, data); });
        close(to);
    }).detach();
    auto output = forward(child->output, Frame::Kind::output);
    auto errors = forward(child->errors, Frame::Kind::errors);

    // Like ssh, it has finished once the command has ended and nobody holds its streams.
    const int status = await(child->pid);
    output.join();
    errors.join();
    send(has_descendants() ? Frame::Kind::ended_leaving : Frame::Kind::ended,
         std::to_string(status));
    while (wait(nullptr) > 0 || errno == EINTR) continue;
}

}  // namespace espalier::rsh
