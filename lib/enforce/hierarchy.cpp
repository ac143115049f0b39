// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/hierarchy.hpp"

#include <fmt/format.h>
#include <libcgroup.h>

#include <cstdlib>
#include <memory>

#include "base/descriptor.hpp"

namespace espalier::enforce {
namespace {

Result<std::filesystem::path> root_of(const char* controller) {
    static const int start_status = cgroup_init();
    char* found = nullptr;
    const int status =
        start_status != 0 ? start_status : cgroup_get_subsys_mount_point(controller, &found);
    const std::unique_ptr<char, decltype(&std::free)> mount(found, std::free);
    if (status == 0) return mount.get();
    return failure(fmt::format("libcgroup finds no {} controller ({}); check /proc/mounts",
                               controller, cgroup_strerror(status)));
}

}  // namespace

Result<std::filesystem::path> memory_root() {
    return root_of("memory");
}

// To the top, where slurmstepd goes when it ends. Not by libcgroup, which moves just one thread.
Result<void> leave_freezer(const Cgroup& job) {
    if (job.version() == CgroupVersion::v2) return {};
    return root_of("freezer").and_then([](const std::filesystem::path& root) -> Result<void> {
        if (write_kernel_text(root / "cgroup.procs", "0")) return {};
        const auto cause = last_error();
        return failure(fmt::format("cannot move to the cgroup {} ({})", root.native(), cause));
    });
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
