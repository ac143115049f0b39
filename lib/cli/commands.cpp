// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/jobs/commands.hpp"
#include "cli/check/command.hpp"
#include "cli/command.hpp"

namespace espalier::cli {

Command espalier_command() {
    Command program{.name = "espalier",
                    .summary = "Check, see and question a Slurm cluster that runs Espalier",
                    .examples = {{"check", "Look for mistakes before the controller reads them"},
                                 {"check --help", "Each command has its own options and examples"}},
                    .subcommands = {check_command()}};
    for (auto& command : job_commands()) program.subcommands.push_back(std::move(command));
    return program;
}

}  // namespace espalier::cli
