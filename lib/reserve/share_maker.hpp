// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <tuple>

#include "reserve/particulars.hpp"

namespace espalier {

// Gives one pool its share of each kind of node, and remembers what stood in the way.
class ShareMaker {
public:
    ShareMaker(std::span<const PoolSpec> pools, std::size_t pool, const Inventory& inventory,
               std::vector<PoolProblem>& problems);

    // False if it does not fit beside the shares that `division` has, or finds no GPU left there.
    // `alike` counts the nodes that this one stands for.
    bool add_share(const Machine& node, const GpuCores& for_gpus, Division& division,
                   std::size_t alike);

    // Adds one problem for each cause, with the first node that had it.
    void add_problems();

private:
    enum class Cause {
        cores,
        no_core_left,
        gpu_cores,
        memory,
        no_memory_left,
        other_machine,
        no_gpu,
        many_gpus
    };
    // What the pool wants of one node.
    struct Size {
        std::uint64_t cores = 0;
        std::uint64_t memory_mb = 0;
        std::size_t gpus = 0;  // that it is for; 0 for a pool of one size
    };
    struct Misfit {
        std::string key, cause, remedy;
        std::size_t nodes = 0;
    };

    Size size_on(const Division& division, std::uint32_t usable, std::size_t gpus) const;
    bool gpus_can_own(const Machine& node, const GpuCores& for_gpus);
    bool cores_fit(const Machine& node, const Division& division, const Size& size,
                   std::uint32_t usable);
    bool memory_fits(const Machine& node, const Division& division, const Size& size);
    const Hardware* hardware_in_file(const Machine& node, std::uint32_t cores);
    std::vector<std::uint32_t> cores_on(const Machine& node, const GpuCores& for_gpus,
                                        const Division& division, std::vector<bool> free);
    std::vector<std::uint32_t> choose(const Machine& node, const Hardware* in_file,
                                      const std::vector<bool>& free);
    std::string earlier_pools(const Division& division) const;
    void add_misfit(Cause cause, const Misfit& misfit);

    std::span<const PoolSpec> pools_;
    std::size_t position_;
    const PoolSpec& pool_;
    bool allocates_memory_;
    std::vector<PoolProblem>& problems_;
    std::optional<Layout> layout_;
    std::size_t alike_ = 0;
    std::map<Cause, Misfit> misfits_;
    // By sockets, free cores and devices, for nodes that differ only in memory.
    std::map<std::tuple<std::uint32_t, std::vector<bool>, std::vector<CoreRange>>,
             std::vector<std::uint32_t>>
        chosen_;
};

}  // namespace espalier
