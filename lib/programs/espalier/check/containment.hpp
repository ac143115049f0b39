// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/memory_rules.hpp"
#include "programs/espalier/check/wiring.hpp"

namespace espalier::cli {

// What slurm.conf and cgroup.conf provide for memory limits, and the lines that they lack.
struct Containment {
    MemorySite memory;
    std::vector<NeededLine> needed;
    Findings findings;
};

Containment check_containment(const ConfFile& conf);

// Whether logins that pam_slurm_adopt puts into a job stay there. `folder` is like /etc/pam.d.
Findings check_pam(const std::filesystem::path& folder, const MemorySite& memory);

}  // namespace espalier::cli
