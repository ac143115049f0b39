// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "spank/spank_api.hpp"

// The step in which an mpirun starts its daemons.

namespace espalier::spank {

// In srun, after its options. Does nothing for any other step.
void prepare_launcher_step(const std::filesystem::path& plugin_dir);

// The step's own command, if that has found it to be such a daemon.
std::optional<std::string> launcher_daemon();

// In slurmstepd, before a task: keeps espalier-rsh from passing on what Slurm delivers by itself.
Result<void> tell_reach_of_signals(spank_t spank);

}  // namespace espalier::spank
