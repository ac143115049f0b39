// SPDX-License-Identifier: GPL-2.0-or-later
// espalier-watch NODE JOB: watches one job's memory on one node. Only slurmstepd starts it.

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <array>
#include <csignal>

#include "enforce/channel.hpp"
#include "enforce/hierarchy.hpp"
#include "enforce/watch.hpp"
#include "programs/watch/cleaning.hpp"
#include "programs/watch/slurm_link.hpp"

using namespace espalier;
using namespace espalier::enforce;
using namespace std::chrono_literals;

namespace {

struct Caller {
    Descriptor peer;
    WatcherRequest request = WatcherRequest::step_started;
};

std::vector<Caller> accept_callers() {
    constexpr timeval patience{.tv_sec = 1, .tv_usec = 0};
    constexpr std::size_t at_once = 256;
    std::vector<Caller> callers;
    while (callers.size() < at_once) {
        Caller caller{Descriptor(accept(listener_descriptor, nullptr, nullptr))};
        if (!caller.peer) break;
        for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
            setsockopt(caller.peer.get(), SOL_SOCKET, option, &patience, sizeof patience);
        }
        if (read(caller.peer.get(), &caller.request, 1) == 1) callers.push_back(std::move(caller));
    }
    return callers;
}

void attend_and_answer(Watch& watch) {
    // In this order, the counters are read after each caller's task has exited.
    const auto callers = accept_callers();
    watch.attend();
    for (const auto& caller : callers) {
        Lines lines;
        if (caller.request == WatcherRequest::task_exited) lines = watch.task_exited();
        if (caller.request == WatcherRequest::script_exited) lines = watch.script_exited();
        std::string text;
        for (const auto& line : lines) text += line + '\n';
        if (!text.empty()) send(caller.peer.get(), text.data(), text.size(), 0);
    }
}

// Until the extern step has ended or died, and the job has no process left.
void serve(Watch& watch, const Assignment& job) {
    // When a job ends, 24.11 kills the extern step's task at once, but ends that step only after
    // all others. So the task's exit is the first sign. Where the step has no task, or before Linux
    // 5.3, this call fails, and poll() passes over it.
    const Descriptor placeholder(static_cast<int>(syscall(SYS_pidfd_open, job.placeholder, 0)));
    std::array<pollfd, 4> sources{{{.fd = control_descriptor, .events = POLLIN, .revents = 0},
                                   {.fd = placeholder.get(), .events = POLLIN, .revents = 0},
                                   {.fd = listener_descriptor, .events = POLLIN, .revents = 0}}};
    for (auto pause = 2ms;;) {
        attend_and_answer(watch);
        auto patience = watch.patience();
        if (sources[0].fd < 0) {
            if (!watch.has_processes()) return;
            pause = std::min(pause * 3 / 2, 250ms);
            patience = std::min(patience.value_or(pause), pause);
        }
        sources[3] = watch.source();
        poll(sources.data(), sources.size(), static_cast<int>(patience.value_or(-1ms).count()));
        for (auto* ending : {&sources[0], &sources[1]}) {
            if (ending->revents == 0) continue;
            *ending = {.fd = -1, .events = 0, .revents = 0};
            watch.job_is_ending();
        }
    }
}

Result<void> run(const std::string& node, const Assignment& job, SlurmLink& slurm) {
    const auto cgroup = memory_root().and_then([&](const std::filesystem::path& root) {
        return job_cgroup_of(kernel_text(fmt::format("/proc/{}/cgroup", job.stepd)), root);
    });
    if (!cgroup) return tl::unexpected(cgroup.error());
    if (const auto moved = stand_outside(*cgroup); !moved) {
        slurm.log_error(moved.error().message + "; the watcher stays inside the job's");
    }
    auto watch = Watch::begin(job, node, *cgroup, slurm);
    if (!watch) return tl::unexpected(watch.error());
    serve(*watch, job);
    return {};
}

}  // namespace

int main(int count, char* arguments[]) try {
    Assignment job;
    const auto received = recv(control_descriptor, &job, sizeof job, MSG_WAITALL);
    if (count != 3 || received < 0) {
        std::fputs("espalier-watch is started by slurmstepd, not by hand\n", stderr);
        return 2;
    }
    // Slurm gave up on the step before it had a task.
    if (received != sizeof job) return 0;

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    // To get a core at once on a full node, while the victim is still there to be seen.
    setpriority(PRIO_PROCESS, 0, -20);

    SlurmLink slurm(job);
    const auto done = run(arguments[1], job, slurm);
    unlink(socket_path(arguments[1], job.job).c_str());
    close(listener_descriptor);
    if (!done) slurm.log_error(done.error().message);
    if (done && job.rules.clean_shm) clean_shared_memory(presence_descriptor, job, slurm);
    return done ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: internal error in the memory watcher: %s\n", error.what());
    return 1;
}
