// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/commands.hpp"
#include "programs/espalier/check/command.hpp"
#include "programs/espalier/command.hpp"
#include "programs/espalier/history/commands.hpp"
#include "programs/espalier/import.hpp"
#include "programs/espalier/map/command.hpp"
#include "programs/espalier/metrics/command.hpp"
#include "programs/espalier/mpi.hpp"

namespace espalier::cli {

Command espalier_command() {
    return {.name = "espalier",
            .summary = "Check, see and question a Slurm cluster that runs Espalier",
            .examples = {{"check", "Look for mistakes before the controller reads them"},
                         {"explain 123", "Why this job waits, or runs where it does"},
                         {"map --help", "Each command has its own options and examples"}},
            .subcommands = {check_command(), setup_command(), map_command(), explain_command(),
                            update_command(), place_command(), pools_command(), hosts_command(),
                            import_command(), report_command(), replay_command(), metrics_command(),
                            mpi_command()}};
}

}  // namespace espalier::cli
