// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/controller.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <slurm/slurm_errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "conf/conf_lines.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

// libslurm does not tell, and reads past its table if asked for one too many.
int count_controllers() {
    const auto conf = find_slurm_conf();
    if (!conf) return 1;
    int count = 0;
    Findings ignored;
    read_conf_lines(*conf, reader_support(), ignored, [&](const ConfLine& line) {
        for (const char* key : {"SlurmctldHost", "ControlMachine", "BackupController"}) {
            if (line.settings[0].is(key)) ++count;
        }
    });
    return count;
}

// Unlike other requests, a ping is not retried. Returns the primary's error, or 0 if any answers.
int ping_controllers() {
    if (slurm_ping(0) == SLURM_SUCCESS) return 0;
    const int error = errno > 0 ? errno : SLURMCTLD_COMMUNICATIONS_CONNECTION_ERROR;
    for (int backup = 1, count = count_controllers(); backup < count; ++backup) {
        if (slurm_ping(backup) == SLURM_SUCCESS) return 0;
    }
    return error;
}

Result<void> connect() {
    const auto conf = find_slurm_conf();
    const bool configless =
        std::getenv("SLURM_CONF_SERVER") != nullptr && std::getenv("SLURM_CONF") == nullptr;
    if (!conf && !configless) return tl::unexpected(conf.error());
    slurm_init(conf ? conf->c_str() : nullptr);
    int error = 0;
    capture_log([&] { error = ping_controllers(); });  // several lines for each failure
    if (error == 0) return {};
    return failure(
        fmt::format("cannot reach the controller ({}); check that slurmctld and munged run, with "
                    "'scontrol ping'",
                    slurm_strerror(error)));
}

}  // namespace

std::string capture_log(const std::function<void()>& call) {
    const int saved = dup(STDERR_FILENO);
    const int log = memfd_create("log", MFD_CLOEXEC);
    if (saved >= 0 && log >= 0) dup2(log, STDERR_FILENO);
    call();
    const int error = errno;
    std::string text(4096, '\0');
    text.resize(std::max<ssize_t>(0, pread(log, text.data(), text.size(), 0)));
    if (saved >= 0) dup2(saved, STDERR_FILENO);
    for (const int descriptor : {saved, log}) {
        if (descriptor >= 0) close(descriptor);
    }
    errno = error;
    return text;
}

Result<void> reach_controller() {
    static const auto reached = connect();
    return reached;
}

tl::unexpected<Error> slurm_failure(std::string_view what) {
    const int error = errno;
    const bool denied = error == ESLURM_ACCESS_DENIED || error == ESLURM_USER_ID_MISSING;
    return failure(fmt::format("cannot {} ({}); {}", what, slurm_strerror(error),
                               denied ? "ask an administrator" : "see the controller's log"));
}

Result<std::shared_ptr<const job_info_msg_t>> load_jobs() {
    if (const auto reached = reach_controller(); !reached) return tl::unexpected(reached.error());
    job_info_msg_t* jobs = nullptr;
    if (slurm_load_jobs(0, &jobs, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL) != SLURM_SUCCESS) {
        return slurm_failure("list the jobs");
    }
    return std::shared_ptr<job_info_msg_t>(jobs, slurm_free_job_info_msg);
}

}  // namespace espalier::cli
