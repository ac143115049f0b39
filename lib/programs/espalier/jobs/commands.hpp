// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/command.hpp"

namespace espalier::cli {

Command explain_command();
Command update_command();
Command place_command();
Command pools_command();
Command hosts_command();

}  // namespace espalier::cli
