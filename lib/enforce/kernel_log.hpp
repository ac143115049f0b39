// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/descriptor.hpp"
#include "enforce/processes.hpp"

namespace espalier::enforce {

// The processes of a cgroup that these lines of the kernel's log say were killed for memory.
std::vector<Process> victims_in(std::string_view log, const std::filesystem::path& cgroup);

// A victim is often gone before a watcher can look at it, but the kernel logs its name and size.
class KernelLog {
public:
    KernelLog();

    // What was logged since the last call. Empty where the log is closed, as in a container.
    std::string news() const;

private:
    Descriptor log_;
};

}  // namespace espalier::enforce
