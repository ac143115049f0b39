// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/options.hpp"
#include "programs/espalier/command.hpp"

// Espalier's job options, as options of a command.

namespace espalier::cli {

std::vector<Option> espalier_options();
Result<TypedOptions> espalier_options_in(const Call& call);

}  // namespace espalier::cli
