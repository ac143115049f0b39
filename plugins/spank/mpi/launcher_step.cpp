// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/mpi/launcher_step.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/files.hpp"
#include "base/text.hpp"
#include "mpi/launchers.hpp"
#include "mpi/step_pmi.hpp"
#include "slurm/srun/mpi.h"
#include "slurm/stepd/signals.h"
#include "spank/mpi/job_environment.hpp"

namespace espalier::spank {
namespace {

namespace fs = std::filesystem;

std::string text_of(const fs::path& file) {
    return read_file(file, std::size_t{64} << 10).value_or(std::nullopt).value_or("");
}

std::optional<std::string>& wrapped_daemon() {
    static std::optional<std::string> command;
    return command;
}

// Open MPI 5 gives srun /dev/null for its errors, so the message goes to mpirun's own. Not into a
// file that mpirun writes at a position of its own, since the two would overwrite each other.
void tell_through_mpirun(const std::string& message) {
    const auto process = fs::path("/proc") / std::to_string(getppid());
    std::error_code unknown;
    if (fs::read_symlink("/proc/self/fd/2", unknown) != "/dev/null") {
        // Not slurm_info(), which a launcher's --quiet would hide.
        slurm_spank_log("espalier: %s", message.c_str());
        return;
    }
    if (fs::is_regular_file(process / "fd/2", unknown)) {
        constexpr std::string_view label = "flags:";
        const auto facts = text_of(process / "fdinfo/2");
        const auto at = facts.find(label);
        if (at == facts.npos ||
            (std::strtoul(&facts[at + label.size()], nullptr, 8) & O_APPEND) == 0) {
            return;
        }
    }
    const int errors =
        open((process / "fd/2").c_str(), O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (errors < 0) return;
    dprintf(errors, "espalier: %s\n", message.c_str());
    close(errors);
}

// However the script found its mpirun, that is srun's parent.
void check_program_of_mpirun(MpiFamily launcher) {
    if (std::getenv(warned_variable) != nullptr) return;
    const auto line = text_of(fmt::format("/proc/{}/cmdline", getppid()));
    const auto words = split(line, '\0');
    const std::vector<std::string> arguments(words.begin() + 1, words.end());
    const auto warning = launcher_warning(launcher, arguments, read_environment(environ));
    if (!warning.empty()) tell_through_mpirun(warning);
}

}  // namespace

void prepare_launcher_step(const fs::path& plugin_dir) {
    const std::string command = esp_srun_read().command;
    const auto family = family_of_daemon(command);
    if (!family) return;
    esp_srun_share_whole_job();
    check_program_of_mpirun(*family);
    std::error_code missing;
    const auto relay = fs::canonical(plugin_dir / "mpi/launchers/ssh", missing);
    if (missing) return;
    esp_srun_wrap_command(relay.c_str(), daemon_option);
    wrapped_daemon() = command;
}

std::optional<std::string> launcher_daemon() {
    return wrapped_daemon();
}

Result<void> tell_reach_of_signals(spank_t spank) {
    int count = 0;
    char** words = nullptr;
    if (!esp_step_signals_descendants() ||
        spank_get_item(spank, S_JOB_ARGV, &count, &words) != ESPANK_SUCCESS || count == 0 ||
        !std::string_view(words[0]).ends_with("/espalier-rsh")) {
        return {};
    }
    return change_task_environment(spank, [](Environment& environment) {
        environment.emplace(signals_reach_all_variable, "1");
    });
}

}  // namespace espalier::spank
