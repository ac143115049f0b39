// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/jobs/commands.hpp"

namespace espalier::cli {

std::vector<Command> job_commands() {
    return {};
}

}  // namespace espalier::cli
