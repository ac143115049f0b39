// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace espalier {

// What ends when the kernel kills a process for memory.
enum class OnOom { task, step, job };

constexpr std::string_view name_of(OnOom what) {
    if (what == OnOom::task) return "task";
    return what == OnOom::step ? "step" : "job";
}

struct MemoryWarning {
    unsigned percent = 0;  // of the job's limit on a node; 0: no warning
    int signal = 0;

    bool operator==(const MemoryWarning&) const = default;
};

// What the nodes do for a job: its own options, with the site's rules filled in.
struct MemoryWatch {
    OnOom on_oom = OnOom::task;
    MemoryWarning warning = {};
    bool report = false;
    bool clean_shm = false;

    bool operator==(const MemoryWatch&) const = default;
};

// What `memory:` says.
struct MemoryRules {
    MemoryWatch defaults = {};
    std::optional<std::vector<std::string>> partitions = {};  // unset: all

    bool operator==(const MemoryRules&) const = default;
};

// What slurm.conf and its neighbours provide for it.
struct MemorySite {
    bool proctrack_cgroup = true;
    bool task_cgroup = true;
    bool constrains_ram = true;
    bool contains_jobs = true;
};

}  // namespace espalier
