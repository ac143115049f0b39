// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

#include "enforce/kernel_text.hpp"

namespace espalier::enforce {

enum class CgroupVersion { v1, v2 };

// A memory cgroup with all those below it. What cannot be read, as it is gone, reads as nothing.
class Cgroup {
public:
    // `name` is as in /proc/PID/cgroup, and `root` where the hierarchy is mounted.
    Cgroup(CgroupVersion version, std::filesystem::path root, std::filesystem::path name)
        : version_(version), root_(std::move(root)), name_(std::move(name)) {}

    CgroupVersion version() const { return version_; }
    const std::filesystem::path& name() const { return name_; }
    std::filesystem::path folder() const { return root_ / name_.relative_path(); }
    Cgroup child(const std::filesystem::path& name) const {
        return {version_, root_, name_ / name};
    }
    Cgroup parent() const { return {version_, root_, name_.parent_path()}; }

    std::optional<Bytes> limit() const;
    std::optional<Bytes> peak() const;  // v2 has it from Linux 5.19
    Bytes usage() const;

    // v2 only: the level above which the kernel slows the group down, if that is below its limit.
    std::optional<Bytes> throttle_level() const;

    // Usage that the kernel cannot drop, and the part of it that is tmpfs or shared memory.
    Bytes held() const;
    Bytes shared() const;

    // Usage that the kernel can drop: file contents, and on v2 what it knows about files.
    Bytes cache() const;

    // Processes that the kernel has killed for memory. Unset if it does not count them.
    std::optional<std::uint64_t> kills() const;
    std::vector<pid_t> pids() const;

private:
    std::string read(const char* v1_file, const char* v2_file) const;
    Bytes statistic(std::initializer_list<std::string_view> keys) const;

    CgroupVersion version_;
    std::filesystem::path root_;
    std::filesystem::path name_;
};

struct StepCgroup {
    std::string id;  // a number, batch, interactive or extern
    Cgroup whole;
    Cgroup limited;  // where Slurm sets the step's own limit
};

// The job's cgroup, from the /proc/PID/cgroup of its extern step's slurmstepd.
Result<Cgroup> job_cgroup_of(std::string_view cgroups, const std::filesystem::path& root);

std::vector<StepCgroup> steps_of(const Cgroup& job);

}  // namespace espalier::enforce
