// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/rsh/job_node.hpp"
#include "programs/rsh/ssh_call.hpp"

namespace espalier::rsh {

// Runs the call's command as a step on the node, and returns the status that ssh would.
Result<int> run_on_node(const SshCall& call, const JobNode& node);

}  // namespace espalier::rsh
