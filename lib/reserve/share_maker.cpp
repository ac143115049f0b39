// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/share_maker.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "reserve/core_choice.hpp"
#include "reserve/gpu_shares.hpp"
#include "reserve/pool_scope.hpp"
#include "reserve/selectors.hpp"
#include "reserve/side.hpp"

namespace espalier {
namespace {

constexpr auto smaller_or_fewer = "lower it, or leave such nodes out with 'nodes'";

bool wants_gpus(const PoolSpec& pool) {
    return selects_kind(pool, "gpu") || selects_kind(pool, "mps") || selects_kind(pool, "shard");
}

// By the hwloc file, or else by Cores= in gres.conf.
std::vector<CoreRange> devices_of(const PoolSpec& pool, const Machine& node,
                                  const Hardware& hardware) {
    std::vector<CoreRange> devices;
    if (wants_gpus(pool)) devices = hardware.gpus;
    if (wants_gpus(pool) && devices.empty()) {
        for (const auto& gpu : node.gpus) {
            if (gpu.near.size() > 0 && (selects_gpu(pool, gpu.type) || !selects_kind(pool, "gpu")))
                devices.push_back(gpu.near);
        }
    }
    if (selects_kind(pool, "nic") || selects_kind(pool, "hca") || selects_kind(pool, "ib")) {
        devices.insert(devices.end(), hardware.adapters.begin(), hardware.adapters.end());
    }
    return devices;
}

// "8 cores", or "8 cores (2 for each of 4 GPUs)"
std::string in_words(std::uint64_t amount, std::string_view unit, std::size_t gpus) {
    if (gpus < 2) return fmt::format("{} {}", amount, unit);
    return fmt::format("{} {} ({} for each of {} GPUs)", amount, unit, amount / gpus, gpus);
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
    if (memory_asked(pool_).value_or(0) > 0 && !allocates_memory_) {
        complain(pool_, memory_key(pool_),
                 fmt::format("Slurm does not allocate memory here; remove '{}', or set "
                             "SelectTypeParameters=CR_Core_Memory in slurm.conf",
                             memory_key(pool_)),
                 problems_);
    }
    if (layout_ || !pool_.hwloc) return;
    if (auto layout = read_layout(inventory.folder / *pool_.hwloc)) {
        layout_ = std::move(*layout);
    } else {
        complain(pool_, "hwloc", layout.error(), problems_);
    }
}

bool ShareMaker::add_share(const Machine& node, const GpuCores& for_gpus, Division& division,
                           std::size_t alike) {
    alike_ = alike;
    const auto* in_file = pool_.is_per_gpu() ? hardware_in_file(node, division.cores) : nullptr;
    std::vector<GpuShare*> owners;
    if (pool_.is_per_gpu()) {
        if (division.gpus.empty()) division.gpus = gpus_of(node, in_file);
        for (auto& gpu : division.gpus) {
            if (!gpu.pool && selects_gpu(pool_, gpu.type)) owners.push_back(&gpu);
        }
        if (owners.empty() || !gpus_can_own(node, for_gpus)) return false;
    }
    std::vector<bool> free(division.cores, true);
    strike(free, division.specialised_cores);
    const auto usable = static_cast<std::uint32_t>(std::count(free.begin(), free.end(), true));
    const auto size = size_on(division, usable, owners.size());
    if (!cores_fit(node, division, size, usable) ||
        (allocates_memory_ && !memory_fits(node, division, size))) {
        return false;
    }

    for (const auto& share : division.shares) strike(free, share.cores);
    Share share{.pool = position_, .cores = {}, .memory_mb = size.memory_mb};
    if (owners.empty()) {
        share.cores = cores_on(node, for_gpus, division, std::move(free));
    } else {
        const auto plain = plain_hardware(node.sockets, node.cores_per_socket);
        deal_cores(owners, pool_.cores_per_gpu, (in_file ? *in_file : plain).machine, free);
    }
    for (auto* gpu : owners) {
        gpu->pool = position_;
        gpu->memory_mb = size.memory_mb / owners.size();
        share.cores.insert(share.cores.end(), gpu->cores.begin(), gpu->cores.end());
    }
    std::ranges::sort(share.cores);
    division.shares.push_back(std::move(share));
    return true;
}

ShareMaker::Size ShareMaker::size_on(const Division& division, std::uint32_t usable,
                                     std::size_t gpus) const {
    const std::uint64_t cores = gpus > 0 ? pool_.cores_per_gpu : pool_.cores;
    const auto memory_mb = memory_asked(pool_).value_or(
        std::max<std::uint64_t>(1, division.memory_mb * cores / std::max(usable, 1U)));
    const auto times = std::max<std::size_t>(gpus, 1);
    return {.cores = cores * times,
            .memory_mb = allocates_memory_ ? memory_mb * times : 0,
            .gpus = gpus};
}

bool ShareMaker::gpus_can_own(const Machine& node, const GpuCores& for_gpus) {
    if (node.gpus.size() > most_owning_gpus) {
        add_misfit(Cause::many_gpus,
                   {.key = "cores_per_gpu",
                    .cause = fmt::format("node {} has more than the {} GPUs that can own cores",
                                         node.name, most_owning_gpus),
                    .remedy = "leave such nodes out with 'nodes'"});
    } else if (for_gpus.count > 0) {
        add_misfit(Cause::gpu_cores,
                   {.key = "cores_per_gpu",
                    .cause = fmt::format("node {} has RestrictedCoresPerGPU too", node.name),
                    .remedy = "remove that from slurm.conf, or leave such nodes out with 'nodes'"});
    }
    return node.gpus.size() <= most_owning_gpus && for_gpus.count == 0;
}

// GPUs may own all of a node between them: it is then for their jobs alone.
bool ShareMaker::cores_fit(const Machine& node, const Division& division, const Size& size,
                           std::uint32_t usable) {
    std::uint64_t earlier = 0;
    for (const auto& share : division.shares) earlier += share.cores.size();
    if (earlier + size.cores < usable + (size.gpus > 0 ? 1U : 0U)) return true;

    auto has = fmt::format("node {} has {}", node.name, usable);
    if (usable < division.cores)
        has += fmt::format(" besides {} specialised", division.cores - usable);
    if (node.threads_per_core > 1)
        has += fmt::format(", of {} threads each", node.threads_per_core);
    const auto asked = in_words(size.cores, "cores", size.gpus);
    if (size.cores > usable) {
        add_misfit(Cause::cores, {.key = cores_key(pool_),
                                  .cause = fmt::format("it asks for {}, but {}", asked, has),
                                  .remedy = smaller_or_fewer});
    } else {
        const auto with =
            earlier == 0 ? "" : fmt::format(" and {} in {}", earlier, earlier_pools(division));
        add_misfit(
            Cause::no_core_left,
            {.key = cores_key(pool_),
             .cause = fmt::format("{} in it{} leave no core for other jobs: {}", asked, with, has),
             .remedy = smaller_or_fewer});
    }
    return false;
}

bool ShareMaker::memory_fits(const Machine& node, const Division& division, const Size& size) {
    std::uint64_t earlier = 0;
    for (const auto& share : division.shares) earlier += share.memory_mb;
    if (size.memory_mb < division.memory_mb - earlier + (size.gpus > 0 ? 1U : 0U)) return true;

    const auto has = fmt::format("node {} has {} MB for jobs", node.name, division.memory_mb);
    const bool is_given = memory_asked(pool_).has_value();
    const auto* key = is_given ? memory_key(pool_) : cores_key(pool_);
    const auto remedy = is_given ? smaller_or_fewer
                                 : fmt::format(
                                       "that is its cores' share, so set a lower '{}', or "
                                       "check RealMemory in slurm.conf",
                                       memory_key(pool_));
    if (size.memory_mb > division.memory_mb) {
        add_misfit(Cause::memory,
                   {.key = key,
                    .cause = fmt::format("it asks for {}, but {}",
                                         in_words(size.memory_mb, "MB of memory", size.gpus), has),
                    .remedy = remedy});
    } else {
        const auto with =
            earlier == 0 ? "" : fmt::format(" and {} MB in {}", earlier, earlier_pools(division));
        add_misfit(Cause::no_memory_left,
                   {.key = key,
                    .cause = fmt::format("{} in it{} leave no memory for other jobs: {}",
                                         in_words(size.memory_mb, "MB", size.gpus), with, has),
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
    const bool members_have_gpus = pool_.gres.size() == 1 && selects_kind(pool_, "gpu");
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
    const auto plain = plain_hardware(node.sockets, node.cores_per_socket);
    const auto& hardware = in_file != nullptr ? *in_file : plain;
    const auto devices = devices_of(pool_, node, hardware);
    const auto [entry, is_new] = chosen_.try_emplace({node.sockets, free, devices});
    if (is_new) entry->second = choose_cores(hardware.machine, free, pool_.cores, devices);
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
