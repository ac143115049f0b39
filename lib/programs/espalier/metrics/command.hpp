// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/command.hpp"

namespace espalier::cli {

Command metrics_command();

}  // namespace espalier::cli
