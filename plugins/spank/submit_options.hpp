// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string_view>

#include "base/error.hpp"
#include "spank/spank_api.hpp"

namespace espalier::spank {

// In every context: slurmstepd complains about an option that no plugin has declared.
Result<void> declare_options(spank_t spank);

// Before the options are read.
void forget_enclosing_job();

// What was written for an option in the component just read, or else in a new job's
// ESPALIER_OPTIONS. Until pass_options_on.
std::optional<std::string> typed_option(std::string_view name);

// After the options of each component of a job are read.
Result<void> pass_options_on(spank_t spank);

}  // namespace espalier::spank
