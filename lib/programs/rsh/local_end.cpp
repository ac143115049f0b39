// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/rsh/local_end.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "base/process.hpp"
#include "base/text.hpp"
#include "programs/rsh/caller_variables.hpp"
#include "programs/rsh/frames.hpp"
#include "programs/rsh/remote_end.hpp"

namespace espalier::rsh {
namespace {

std::vector<std::string> srun_line(const SshCall& call, const JobNode& node) {
    std::vector<std::string> line{"srun",       "--quiet",         "--job-name=espalier-rsh",
                                  "--overlap",  "--whole",         "--mem=0",
                                  "--nodes=1",  "--ntasks=1",      "--nodelist=" + node.name,
                                  "--mpi=none", "--cpu-bind=none", "--chdir=/"};
    if (node.component) line.push_back(fmt::format("--het-group={}", *node.component));
    // srun takes an argument that is just ':' for the start of another component, so the command is
    // joined to an option.
    line.insert(line.end(), {std::filesystem::read_symlink("/proc/self/exe"),
                             std::string(remote_option) + call.command});
    return line;
}

volatile std::sig_atomic_t srun_pid = 0;

// srun ends its step on SIGTERM.
[[noreturn]] void hang_up(int /*signal*/) {
    if (srun_pid > 0) kill(srun_pid, SIGTERM);
    _exit(failure_status);
}

void hang_up_on_signals() {
    std::signal(SIGPIPE, SIG_IGN);
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
        // As under nohup: what the caller ignores stays ignored.
        if (std::signal(number, hang_up) == SIG_IGN) std::signal(number, SIG_IGN);
    }
}

// Returns the last frame; unset if the step ended without one.
std::optional<Frame> pass_output_on(int from) {
    FrameReader reader;
    std::optional<Frame> last;
    drain(from, [&](std::string_view data) {
        reader.feed(data);
        while (auto frame = reader.next()) {
            if (frame->kind == Frame::Kind::output) {
                if (!write_all(STDOUT_FILENO, frame->data)) hang_up(SIGPIPE);
            } else if (frame->kind == Frame::Kind::errors) {
                write_all(STDERR_FILENO, frame->data);
            } else {
                last = std::move(frame);
                return false;
            }
        }
        return true;
    });
    return last;
}

}  // namespace

Result<int> run_on_node(const SshCall& call, const JobNode& node) {
    change_own_environment(put_callers_variables_aside);
    hang_up_on_signals();
    const auto srun = start(srun_line(call, node));
    if (!srun) return tl::unexpected(srun.error());
    srun_pid = srun->pid;

    // Detached: the caller's input need never end, and srun may stay on for daemons.
    std::thread([to = srun->input, no_input = call.no_input] {
        if (!no_input) drain(STDIN_FILENO, [&](auto data) { return write_all(to, data); });
        close(to);
    }).detach();
    std::thread messages([from = srun->errors] {
        drain(from, [](auto data) {
            write_all(STDERR_FILENO, data);
            return true;
        });
    });

    const auto last = pass_output_on(srun->output);
    if (last && last->kind == Frame::Kind::ended_leaving) {
        messages.detach();
    } else {
        messages.join();
        waitpid(srun->pid, nullptr, 0);
    }
    srun_pid = 0;
    if (!last)
        return failure(fmt::format("the step on {} ended before its command did", node.name));
    return parse_digits<int>(last->data).value_or(failure_status);
}

}  // namespace espalier::rsh
