// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/command.hpp"

namespace espalier::cli {

Command report_command();
Command replay_command();

}  // namespace espalier::cli
