// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/job_cgroup.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace espalier::enforce {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view step_prefix = "step_";

std::vector<fs::path> subfolders(const fs::path& folder) {
    std::vector<fs::path> found;
    std::error_code gone;
    for (fs::directory_iterator at(folder, gone); at != end(at); at.increment(gone)) {
        if (at->is_directory(gone)) found.push_back(at->path());
    }
    return found;
}

// On v1 a step's folder belongs to its user, who can make any number of others in it.
std::vector<fs::path> tree_of(const fs::path& folder) {
    constexpr std::size_t most = 4096;
    std::vector<fs::path> tree{folder};
    for (std::size_t next = 0; next < tree.size() && tree.size() < most; ++next) {
        for (auto& child : subfolders(tree[next])) tree.push_back(std::move(child));
    }
    return tree;
}

}  // namespace

std::string Cgroup::read(const char* v1_file, const char* v2_file) const {
    return kernel_text(folder() / (version_ == CgroupVersion::v1 ? v1_file : v2_file));
}

Bytes Cgroup::statistic(std::initializer_list<std::string_view> keys) const {
    const auto text = kernel_text(folder() / "memory.stat");
    const std::string_view prefix = version_ == CgroupVersion::v1 ? "total_" : "";
    Bytes sum = 0;
    for (const auto key : keys) {
        sum += number_after(text, fmt::format("{}{} ", prefix, key)).value_or(0);
    }
    return sum;
}

std::optional<Bytes> Cgroup::limit() const {
    constexpr Bytes unlimited_on_v1 = Bytes{1} << 62;
    const auto bytes = number_after(read("memory.limit_in_bytes", "memory.max"), "");
    return bytes && *bytes < unlimited_on_v1 ? bytes : std::nullopt;
}

std::optional<Bytes> Cgroup::peak() const {
    return number_after(read("memory.max_usage_in_bytes", "memory.peak"), "");
}

Bytes Cgroup::usage() const {
    return number_after(read("memory.usage_in_bytes", "memory.current"), "").value_or(0);
}

std::optional<Bytes> Cgroup::throttle_level() const {
    if (version_ == CgroupVersion::v1) return std::nullopt;
    const auto level = number_after(kernel_text(folder() / "memory.high"), "");
    return level && *level < limit().value_or(*level + 1) ? level : std::nullopt;
}

// The kernel keeps tmpfs and shared memory on its anonymous lists.
Bytes Cgroup::held() const {
    return statistic({"active_anon", "inactive_anon", "unevictable"});
}

Bytes Cgroup::shared() const {
    return statistic({"shmem"});
}

Bytes Cgroup::cache() const {
    return statistic({"active_file", "inactive_file", "slab_reclaimable"});
}

std::optional<std::uint64_t> Cgroup::kills() const {
    constexpr std::string_view key = "oom_kill ";
    auto count = number_after(read("memory.oom_control", "memory.events"), key);
    if (!count || version_ == CgroupVersion::v2) return count;
    // v1 counts a kill only in the victim's own cgroup.
    const auto tree = tree_of(folder());
    for (auto below = tree.begin() + 1; below != tree.end(); ++below) {
        *count += number_after(kernel_text(*below / "memory.oom_control"), key).value_or(0);
    }
    return count;
}

std::vector<pid_t> Cgroup::pids() const {
    std::vector<pid_t> pids;
    for (const auto& each : tree_of(folder())) {
        const auto text = kernel_text(each / "cgroup.procs");
        for (const auto line : split(text, '\n')) {
            // A process of another pid namespace reads as 0.
            if (const auto pid = parse_digits<pid_t>(line).value_or(0)) pids.push_back(pid);
        }
    }
    return pids;
}

Result<Cgroup> job_cgroup_of(std::string_view cgroups, const fs::path& root) {
    auto version = CgroupVersion::v2;
    std::string_view name;
    for (const auto line : split(cgroups, '\n')) {
        const auto fields = split(line, ':');
        if (fields.size() < 3) continue;
        const bool on_v1 = std::ranges::count(split(fields[1], ','), "memory") > 0;
        if (on_v1 || fields[1].empty()) name = line.substr(fields[0].size() + fields[1].size() + 2);
        if (on_v1) {
            version = CgroupVersion::v1;
            break;
        }
    }
    const auto step = name.rfind("/step_extern");
    if (step == name.npos || step == 0) {
        return failure(fmt::format(
            "slurmstepd is in the memory cgroup '{}', which is no job's; check that this node has "
            "the controller's slurm.conf and cgroup.conf",
            printable_path(name)));
    }
    return Cgroup(version, root, name.substr(0, step));
}

std::vector<StepCgroup> steps_of(const Cgroup& job) {
    std::vector<StepCgroup> steps;
    for (const auto& folder : subfolders(job.folder())) {
        const auto name = folder.filename().native();
        if (!name.starts_with(step_prefix)) continue;
        const auto whole = job.child(name);
        // The components of a heterogeneous step are step_0+0, step_0+1 and so on.
        steps.push_back(
            {.id = name.substr(0, name.find('+')).substr(step_prefix.size()),
             .whole = whole,
             .limited = job.version() == CgroupVersion::v1 ? whole : whole.child("user")});
    }
    std::ranges::sort(steps, {}, &StepCgroup::id);
    return steps;
}

}  // namespace espalier::enforce
