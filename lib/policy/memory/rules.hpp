// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

namespace espalier {

// What `memory:` says.
struct MemoryRules {
    bool operator==(const MemoryRules&) const = default;
};

// What slurm.conf and its neighbours provide for it.
struct MemorySite {};

}  // namespace espalier
