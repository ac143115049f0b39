// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/recipients.hpp"

#include <csignal>

#include "catch.hpp"

using namespace espalier;
using namespace espalier::enforce;

namespace {

// A word for each process, with a dot for each ancestor, and a * if it handles the signal. Returns
// the programs that get it.
std::string signalled(std::string_view drawing) {
    constexpr uid_t user = 7;
    std::vector<Process> processes;
    std::vector<pid_t> line{0};
    for (auto word : split(drawing, ' ')) {
        const auto depth = word.find_first_not_of('.');
        const bool handles = word.ends_with('*');
        word = word.substr(depth, word.size() - depth - (handles ? 1 : 0));
        line.resize(depth + 1);
        processes.push_back({.pid = static_cast<pid_t>(processes.size() + 1),
                             .user = word == "sshd" ? 0 : user,
                             .caught_signals = handles ? 1U << (SIGTERM - 1) : 0,
                             .parent = line.back(),
                             .program = std::string(word)});
        line.push_back(processes.back().pid);
    }
    std::string names;
    for (const auto& each : recipients(processes, user, SIGTERM)) {
        names += (names.empty() ? "" : " ") + each.program;
    }
    return names;
}

}  // namespace

TEST_CASE("a warning's signal reaches the ranks, and no launcher") {
    CHECK(signalled("bash .srun* ..srun* a* b*") == "a b");
    CHECK(signalled("bash* .orterun* ..srun* ..a* ..b*") == "a b");
    CHECK(signalled("python3* .mpiexec.hydra* ..srun* hydra_pmi_proxy* .a*") == "a");
    CHECK(signalled("espalier-rsh* .dash ..prted* ...a*") == "a");
    CHECK(signalled("sshd* .bash ..a*") == "a");
}

TEST_CASE("a wrapper is spared if the rank in it handles the signal") {
    CHECK(signalled("bash* .timeout* ..a*") == "a");
    CHECK(signalled("bash* .sleep") == "bash");
}

TEST_CASE("if no rank handles the signal it goes to the script's trap, or else to all ranks") {
    CHECK(signalled("bash* .srun* a b") == "bash");
    CHECK(signalled("bash .srun* a b") == "a b");
    CHECK(signalled("bash .a") == "bash a");
    CHECK(signalled("bash .srun*").empty());
}
