// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

namespace espalier::compat {

// Whether this command reads its whole command line once before it reads each component's options
// in earnest. Only sbatch does, and SPANK does not say which pass a value comes from.
bool previews_command_line();

}  // namespace espalier::compat
