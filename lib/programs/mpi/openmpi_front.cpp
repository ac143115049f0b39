// SPDX-License-Identifier: GPL-2.0-or-later
// Linked as mpirun and mpiexec in a job with an Open MPI stack. It becomes the next program of that
// name in PATH, with the defaults that the command line leaves room for.

#include <fmt/format.h>
#include <unistd.h>

#include <system_error>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "mpi/openmpi_defaults.hpp"
#include "mpi/program_files.hpp"
#include "mpi/step_pmi.hpp"

namespace espalier {
namespace {

namespace fs = std::filesystem;

constexpr int cannot_run_status = 127;
constexpr std::size_t max_file_bytes = std::size_t{1} << 20;

// A pipe is left unread, for mpirun.
std::string text_of(const std::string& file) {
    std::error_code missing;
    if (!fs::is_regular_file(file, missing)) return {};
    return read_file(file, max_file_bytes).value_or(std::nullopt).value_or("");
}

void say(const std::string& message) {
    write_all(STDERR_FILENO, fmt::format("espalier: {}\n", message));
}

// Not this program again, of this installation or of another.
std::optional<fs::path> find_real(const std::string& name, const Environment& environment) {
    const auto path = value_in(environment, "PATH").value_or("");
    for (const auto folder : split(path, ':')) {
        auto file = find_program(name, {{"PATH", std::string(folder)}});
        std::error_code missing;
        if (file && fs::canonical(*file, missing).filename() != "espalier-mpirun") return file;
    }
    return std::nullopt;
}

// Returns only with the reason why it could not.
std::string become_mpirun(std::vector<std::string> words) {
    // Called by its full path, Open MPI's mpirun would put its folder first in every rank's PATH.
    words.front() = fs::path(words.front()).filename();
    const auto real = find_real(words.front(), read_environment(environ));
    if (!real) {
        return fmt::format("PATH has no {} of Open MPI; check the stack's prefix in espalier.yaml",
                           printable(words.front()));
    }
    change_own_environment([arguments = std::span(words).subspan(1)](Environment& environment) {
        const auto warning = launcher_warning(MpiFamily::openmpi, arguments, environment);
        if (!warning.empty()) {
            say(warning);
            environment.emplace(warned_variable, "1");
        }
        set_mpirun_defaults({.arguments = arguments,
                             .has_srun = find_program("srun", environment).has_value(),
                             .text_of = text_of},
                            environment);
    });
    execv(real->c_str(), pointers_to(words).data());
    return fmt::format("cannot start {}: {}", printable_path(real->native()),
                       std::generic_category().message(errno));
}

}  // namespace
}  // namespace espalier

int main(int argc, char** argv) {
    using namespace espalier;
    try {
        say(become_mpirun({argv, argv + argc}));
    } catch (const std::exception& error) {
        write_all(STDERR_FILENO, error.what());
    }
    return cannot_run_status;
}
