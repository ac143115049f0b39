// SPDX-License-Identifier: GPL-2.0-or-later
#include "compat/spank_command.hpp"

#include <dlfcn.h>

namespace espalier::compat {

// By a function of sbatch's own, because sites that wrap the command also rename it.
bool previews_command_line() {
    return dlsym(RTLD_DEFAULT, "process_options_first_pass") != nullptr;
}

}  // namespace espalier::compat
