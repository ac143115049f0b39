// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/hooks.hpp"

namespace espalier::spank {

Result<void> mpi_hook(Hook, spank_t) {
    return {};
}

}  // namespace espalier::spank
