// SPDX-License-Identifier: GPL-2.0-or-later
// espalier-rsh. In a job with an MPI stack, links named ssh, rsh and scp lead here too.

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/process.hpp"
#include "base/text.hpp"
#include "mpi/launchers.hpp"
#include "programs/rsh/frames.hpp"
#include "programs/rsh/local_end.hpp"
#include "programs/rsh/remote_end.hpp"
#include "programs/rsh/signal_relay.hpp"

namespace espalier::rsh {
namespace {

void complain(std::string_view message) {
    write_all(STDERR_FILENO, fmt::format("espalier-rsh: {}\n", message));
}

namespace fs = std::filesystem;

constexpr std::string_view own_name = "espalier-rsh";
constexpr std::string_view usage = R"(usage: espalier-rsh [OPTION...] HOST COMMAND...

Runs COMMAND on HOST, a node of the calling Slurm job, as a step of that job. It takes ssh's
command line and needs no sshd or keys. Daemons that COMMAND leaves end with the job.

  -n   give COMMAND no input
  -f   the same, and return at once

Options that say how to connect or log in are ignored. Forwarding, a terminal and another user
are refused. The exit status is that of COMMAND, or 255 if it was killed or could not be started.
)";

Result<void> check_user(const std::string& name) {
    const passwd* user = name.empty() ? nullptr : getpwnam(name.c_str());
    if (name.empty() || (user != nullptr && user->pw_uid == getuid())) return {};
    return failure(
        fmt::format("a step runs as the job's user; to be {}, use a real ssh", printable(name)));
}

// Returns only if PATH has no other program of that name.
void hand_on(const std::string& name, std::vector<std::string> words) {
    const char* path = std::getenv("PATH");
    for (const auto folder : split(path != nullptr ? path : "/usr/bin:/bin", ':')) {
        std::error_code missing;
        words.front() = fs::path(folder) / name;
        if (fs::canonical(words.front(), missing).filename() == own_name || missing) continue;
        execv(words.front().c_str(), pointers_to(words).data());
    }
}

// So that no pipe takes the number of a stream that the caller has closed.
void open_standard_streams() {
    for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
    }
}

Result<int> run(const std::vector<std::string>& words) {
    const auto name = fs::path(words.front()).filename().native();
    if (name == "scp") {
        // scp has the real ssh's path built in. A later -S of the user's wins over this one.
        auto line = words;
        line.insert(line.begin() + 1, {"-S", "ssh"});
        hand_on(name, line);
        return failure("PATH has no real scp");
    }
    const bool stands_in = name == "ssh" || name == "rsh";
    const auto first = words.size() == 2 && !stands_in ? words[1] : "";
    if (first == "--help" || first == "-h") return write_all(STDOUT_FILENO, usage) ? 0 : 1;
    open_standard_streams();
    std::signal(SIGCHLD, SIG_DFL);
    if (first.starts_with(remote_option)) {
        serve_in_step(first.substr(remote_option.size()));
        return 0;
    }
    if (words.size() > 2 && words[1] == daemon_option) {
        return run_daemon({words.begin() + 2, words.end()});
    }

    const auto call = parse_ssh_call(std::span(words).subspan(1));
    const auto node = call.and_then([](const SshCall& asked) {
        return check_user(asked.user).and_then([&] { return find_job_node(asked.host); });
    });
    if (!node) {
        if (!stands_in) return tl::unexpected(node.error());
        hand_on(name, words);
        return failure(fmt::format("{}; and PATH has no real {}", node.error().message, name));
    }
    if (call->background && fork() > 0) return 0;
    return run_on_node(*call, *node);
}

}  // namespace
}  // namespace espalier::rsh

int main(int argc, char** argv) {
    using namespace espalier::rsh;
    int status = failure_status;
    try {
        const auto done = run({argv, argv + argc});
        if (done) {
            status = *done;
        } else {
            complain(done.error().message);
        }
    } catch (const std::exception& error) {
        complain(error.what());
    }
    // Not exit(): threads are still waiting for input.
    _exit(status);
}
