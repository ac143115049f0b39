// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/rsh/signal_relay.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <thread>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "mpi/launchers.hpp"

namespace espalier::rsh {
namespace {

constexpr int cannot_run_status = 127;
constexpr int signalled_status = 128;

// From /proc/ID/stat, which begins "ID (NAME) STATE PARENT ". The name may hold any character.
std::optional<TaskProcess> read_process(const std::filesystem::path& folder) {
    const auto id = parse_digits<pid_t>(folder.filename().native());
    if (!id) return std::nullopt;
    const auto text = read_file(folder / "stat", 256).value_or(std::nullopt).value_or("");
    const auto open = text.find('(');
    const auto close = text.rfind(')');
    if (open == text.npos || close == text.npos) return std::nullopt;
    const auto fields = split(std::string_view(text).substr(close), ' ');
    const auto parent = fields.size() > 2 ? parse_digits<pid_t>(fields[2]) : std::nullopt;
    if (!parent) return std::nullopt;
    return TaskProcess{
        .id = *id, .parent = *parent, .name = text.substr(open + 1, close - open - 1)};
}

std::vector<TaskProcess> all_processes() {
    std::vector<TaskProcess> processes;
    std::error_code failed;
    for (std::filesystem::directory_iterator at("/proc", failed), end; !failed && at != end;
         at.increment(failed)) {
        if (auto process = read_process(at->path())) processes.push_back(std::move(*process));
    }
    return processes;
}

void pass_on(int number, pid_t command) {
    const auto processes = all_processes();
    const auto programs = programs_under(getpid(), command, processes);
    for (const pid_t program : programs) kill(program, number);
    if (!programs.empty() || number != SIGTERM) return;
    // A daemon without ranks would keep a cancelled job waiting for SIGKILL.
    for (const auto& process : processes) {
        if (process.parent == getpid() && family_of_daemon(process.name)) kill(process.id, number);
    }
}

std::string cannot_start(const std::string& program) {
    return fmt::format("cannot start {}: {}", printable_path(program),
                       std::generic_category().message(errno));
}

[[noreturn]] void become_daemon(std::vector<std::string>& words) {
    // proctrack/pgid signals the task's whole group, and knows of nothing outside it.
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(words.front().c_str(), pointers_to(words).data());
    write_all(STDERR_FILENO, fmt::format("espalier-rsh: {}\n", cannot_start(words.front())));
    _exit(cannot_run_status);
}

}  // namespace

void relay_signals(pid_t command) {
    sigset_t relayed;
    sigfillset(&relayed);
    sigdelset(&relayed, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &relayed, nullptr);
    if (std::getenv(signals_reach_all_variable) != nullptr) return;
    std::thread([relayed, command] {
        for (int number = 0; sigwait(&relayed, &number) == 0;) pass_on(number, command);
    }).detach();
}

Result<int> run_daemon(std::vector<std::string> words) {
    const pid_t daemon = fork();
    if (daemon < 0) return failure(cannot_start(words.front()));
    if (daemon == 0) become_daemon(words);
    relay_signals(daemon);
    int status = 0;
    while (waitpid(daemon, &status, 0) < 0 && errno == EINTR) continue;
    return WIFEXITED(status) ? WEXITSTATUS(status) : signalled_status + WTERMSIG(status);
}

}  // namespace espalier::rsh
