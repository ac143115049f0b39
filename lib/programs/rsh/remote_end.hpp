// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

namespace espalier::rsh {

// The option with which the program starts itself as a step's task. The command follows in the same
// word.
inline constexpr std::string_view remote_option = "--in-step=";

// Runs the command as sshd would, reports in frames, and stays until its last descendant has gone:
// Slurm kills what is left of a step when its task ends.
void serve_in_step(const std::string& command);

}  // namespace espalier::rsh
