// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/share_maker.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "reserve/core_choice.hpp"
#include "reserve/pool_scope.hpp"

namespace espalier {
namespace {

constexpr auto smaller_or_fewer = "lower it, or leave such nodes out with 'nodes'";

bool selects(const PoolSpec& pool, std::initializer_list<std::string_view> kinds) {
    return std::ranges::any_of(pool.gres, [&](const std::string& kind) {
        return std::ranges::count(kinds, lowercase(kind)) > 0;
    });
}

bool wants_gpus(const PoolSpec& pool) {
    return selects(pool, {"gpu", "mps", "shard"});
}

std::vector<CoreRange> devices_of(const PoolSpec& pool, const Hardware& hardware) {
    std::vector<CoreRange> devices;
    if (wants_gpus(pool)) devices = hardware.gpus;
    if (selects(pool, {"nic", "hca", "ib"})) {
        devices.insert(devices.end(), hardware.adapters.begin(), hardware.adapters.end());
    }
    return devices;
}

void strike(std::vector<bool>& free, const std::vector<std::uint32_t>& cores) {
    for (const auto core : cores) {
        if (core < free.size()) free[core] = false;
    }
}

}  // namespace

ShareMaker::ShareMaker(std::span<const PoolSpec> pools, std::size_t pool,
                       const Inventory& inventory, std::vector<PoolProblem>& problems)
    : pools_(pools),
      position_(pool),
      pool_(pools[pool]),
      allocates_memory_(inventory.allocates_memory),
      problems_(problems),
      layout_(pool_.layout) {
    if (pool_.memory_mb.value_or(0) > 0 && !allocates_memory_) {
        complain(pool_, "memory",
                 "Slurm does not allocate memory here; remove 'memory', or set "
                 "SelectTypeParameters=CR_Core_Memory in slurm.conf",
                 problems_);
    }
    if (layout_ || !pool_.hwloc) return;
    if (auto layout = read_layout(inventory.folder / *pool_.hwloc)) {
        layout_ = std::move(*layout);
    } else {
        complain(pool_, "hwloc", layout.error(), problems_);
    }
}

std::optional<Share> ShareMaker::share_of(const Machine& node, const GpuCores& for_gpus,
                                          const Division& division, std::size_t alike) {
    alike_ = alike;
    std::vector<bool> free(division.cores, true);
    strike(free, division.specialised_cores);
    const auto usable = static_cast<std::uint32_t>(std::count(free.begin(), free.end(), true));
    if (!cores_fit(node, division, usable)) return std::nullopt;

    std::uint64_t memory_mb = 0;
    if (allocates_memory_) {
        memory_mb = pool_.memory_mb.value_or(
            std::max<std::uint64_t>(1, division.memory_mb * pool_.cores / usable));
        if (!memory_fits(node, division, memory_mb)) return std::nullopt;
    }
    for (const auto& share : division.shares) strike(free, share.cores);
    return Share{.pool = position_,
                 .cores = cores_on(node, for_gpus, division, std::move(free)),
                 .memory_mb = memory_mb};
}

bool ShareMaker::cores_fit(const Machine& node, const Division& division, std::uint32_t usable) {
    std::uint64_t earlier = 0;
    for (const auto& share : division.shares) earlier += share.cores.size();
    if (earlier + pool_.cores < usable) return true;

    auto size = fmt::format("node {} has {}", node.name, usable);
    if (usable < division.cores)
        size += fmt::format(" besides {} specialised", division.cores - usable);
    if (node.threads_per_core > 1)
        size += fmt::format(", of {} threads each", node.threads_per_core);
    if (pool_.cores > usable) {
        add_misfit(Cause::cores,
                   {.key = "cores",
                    .cause = fmt::format("it asks for {} cores, but {}", pool_.cores, size),
                    .remedy = smaller_or_fewer});
    } else {
        const auto with =
            earlier == 0 ? "" : fmt::format(" and {} in {}", earlier, earlier_pools(division));
        add_misfit(Cause::no_core_left,
                   {.key = "cores",
                    .cause = fmt::format("{} cores in it{} leave no core for other jobs: {}",
                                         pool_.cores, with, size),
                    .remedy = smaller_or_fewer});
    }
    return false;
}

bool ShareMaker::memory_fits(const Machine& node, const Division& division,
                             std::uint64_t memory_mb) {
    std::uint64_t earlier = 0;
    for (const auto& share : division.shares) earlier += share.memory_mb;
    if (memory_mb < division.memory_mb - earlier) return true;

    const auto size = fmt::format("node {} has {} MB for jobs", node.name, division.memory_mb);
    const auto* key = pool_.memory_mb ? "memory" : "cores";
    const auto* remedy = pool_.memory_mb ? smaller_or_fewer
                                         : "that is its cores' share, so set a lower 'memory', or "
                                           "check RealMemory in slurm.conf";
    if (memory_mb > division.memory_mb) {
        add_misfit(Cause::memory,
                   {.key = key,
                    .cause = fmt::format("it asks for {} MB of memory, but {}", memory_mb, size),
                    .remedy = remedy});
    } else {
        const auto with =
            earlier == 0 ? "" : fmt::format(" and {} MB in {}", earlier, earlier_pools(division));
        add_misfit(Cause::no_memory_left,
                   {.key = key,
                    .cause = fmt::format("{} MB in it{} leave no memory for other jobs: {}",
                                         memory_mb, with, size),
                    .remedy = remedy});
    }
    return false;
}

const Hardware* ShareMaker::hardware_in_file(const Machine& node, std::uint32_t cores) {
    if (!layout_) return nullptr;
    const auto file = printable_path(pool_.hwloc.value_or(""));
    const auto* hardware = layout_->with_cores(cores);
    if (hardware == nullptr) {
        const auto& numberings = layout_->numberings;
        auto shown = fmt::format("{} cores", numberings.front().machine.cores.size());
        if (numberings.size() > 1) {
            shown += fmt::format(" ({} without efficiency cores)",
                                 numberings.back().machine.cores.size());
        }
        add_misfit(
            Cause::other_machine,
            {.key = "hwloc",
             .cause = fmt::format("{} shows {}, but in Slurm node {} has {}", file, shown,
                                  node.name, cores),
             .remedy =
                 layout_->partial
                     ? "the file lacks some processors, so write it again with `lstopo "
                       "--disallowed "
                       "--of xml`"
                     : "use a file written on such a node, or leave such nodes out with 'nodes'"});
    } else if (wants_gpus(pool_) && hardware->gpus.empty()) {
        add_misfit(
            Cause::no_gpu,
            {.key = "hwloc",
             .cause =
                 fmt::format("{} shows no GPU whose cores to take on node {}", file, node.name),
             .remedy = "write it on a node with GPUs and without --no-io, or remove 'hwloc'"});
    }
    return hardware;
}

std::vector<std::uint32_t> ShareMaker::cores_on(const Machine& node, const GpuCores& for_gpus,
                                                const Division& division, std::vector<bool> free) {
    const auto* in_file = hardware_in_file(node, division.cores);
    auto anywhere = choose(node, in_file, free);
    // Slurm gives a job the cores of RestrictedCoresPerGPU in whole groups, one for each GPU. So
    // even a pool for jobs with GPUs can use them only if it has them all.
    const bool members_have_gpus = pool_.gres.size() == 1 && selects(pool_, {"gpu"});
    if (for_gpus.count == 0 ||
        (members_have_gpus && std::ranges::includes(anywhere, for_gpus.cores)))
        return anywhere;

    strike(free, for_gpus.cores);
    auto open = static_cast<std::uint32_t>(std::count(free.begin(), free.end(), true));
    if (for_gpus.cores.empty()) open -= std::min(open, for_gpus.count);
    if (open >= pool_.cores) return choose(node, in_file, free);
    if (!members_have_gpus) {
        add_misfit(Cause::gpu_cores,
                   {.key = "cores",
                    .cause = fmt::format(
                        "it asks for {} core{}, but RestrictedCoresPerGPU keeps {} of node {} "
                        "for jobs with GPUs, which leaves it {}",
                        pool_.cores, pool_.cores == 1 ? "" : "s", for_gpus.count, node.name, open),
                    .remedy = "lower one of the two, or leave such nodes out with 'nodes'"});
    }
    return anywhere;
}

std::vector<std::uint32_t> ShareMaker::choose(const Machine& node, const Hardware* in_file,
                                              const std::vector<bool>& free) {
    const auto [entry, is_new] = chosen_.try_emplace({node.sockets, free});
    if (is_new) {
        const auto hardware =
            in_file != nullptr ? *in_file : plain_hardware(node.sockets, node.cores_per_socket);
        entry->second =
            choose_cores(hardware.machine, free, pool_.cores, devices_of(pool_, hardware));
    }
    return entry->second;
}

std::string ShareMaker::earlier_pools(const Division& division) const {
    std::vector<std::string_view> names;
    names.reserve(division.shares.size());
    for (const auto& share : division.shares) names.emplace_back(pools_[share.pool].name);
    return fmt::format("{} {}", names.size() > 1 ? "pools" : "pool", fmt::join(names, ", "));
}

void ShareMaker::add_misfit(Cause cause, const Misfit& misfit) {
    misfits_.try_emplace(cause, misfit).first->second.nodes += alike_;
}

void ShareMaker::add_problems() {
    for (const auto& [cause, misfit] : misfits_) {
        const auto others =
            misfit.nodes > 1 ? fmt::format(" (one of {} such nodes)", misfit.nodes) : "";
        complain(pool_, misfit.key, fmt::format("{}{}; {}", misfit.cause, others, misfit.remedy),
                 problems_);
    }
}

}  // namespace espalier
