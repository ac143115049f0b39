// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

namespace espalier {

// What `mpi:` says.
struct MpiRules {
    bool operator==(const MpiRules&) const = default;
};

// What slurm.conf and its neighbours provide for it.
struct MpiSite {};

}  // namespace espalier
