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

    // Readable when the kernel has logged anything. -1 where the log is closed, as in a container.
    int source() const { return log_.get(); }

    // Keeps what has been logged about kills.
    void catch_up();

    // Those logged since the last call that found any.
    std::vector<Process> take_victims(const std::filesystem::path& cgroup);

private:
    Descriptor log_;
    std::string kept_;
};

}  // namespace espalier::enforce
