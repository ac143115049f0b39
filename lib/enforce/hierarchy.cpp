// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/hierarchy.hpp"

#include <fmt/format.h>
#include <libcgroup.h>

#include <cstdlib>
#include <memory>

namespace espalier::enforce {

Result<std::filesystem::path> memory_root() {
    char* found = nullptr;
    int status = cgroup_init();
    if (status == 0) status = cgroup_get_subsys_mount_point("memory", &found);
    const std::unique_ptr<char, decltype(&std::free)> mount(found, std::free);
    if (status == 0) return mount.get();
    return failure(fmt::format("libcgroup finds no memory controller ({}); check /proc/mounts",
                               cgroup_strerror(status)));
}

Result<void> stand_outside(const Cgroup& job) {
    // On v1 a watcher is started before the job has a memory cgroup.
    if (job.version() == CgroupVersion::v1) return {};
    // Where Slurm keeps each slurmstepd that is in no job. Restarting slurmd leaves it alone.
    const auto name = job.name().parent_path() / "system";
    cgroup* group = cgroup_new_cgroup(name.c_str());
    const int status =
        group && cgroup_add_controller(group, "memory") ? cgroup_attach_task(group) : ECGFAIL;
    cgroup_free(&group);
    if (status == 0) return {};
    return failure(
        fmt::format("cannot move to the cgroup {} ({})", name.native(), cgroup_strerror(status)));
}

}  // namespace espalier::enforce
