// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/core_choice.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

namespace espalier {
namespace {

// Deeper domains count with the last of these.
constexpr std::uint32_t depths = 8;

// The domains left split, by depth; then those touched, by depth.
using Fragmentation = std::array<std::uint32_t, 2 * depths>;

std::uint32_t count_free(const std::vector<bool>& free, CoreRange range) {
    std::uint32_t count = 0;
    for (auto core = range.first; core < range.end; ++core) count += free[core] ? 1 : 0;
    return count;
}

// The best way to take each number of cores, up to `most`, from a domain's part `within` a range.
class Choices {
public:
    Choices(const Domain& domain, const std::vector<bool>& free, CoreRange within,
            std::uint32_t most)
        : open_{.first = std::max(domain.cores.first, within.first),
                .end = std::min(domain.cores.end, within.end)},
          costs_(domain.parts.empty() ? std::min(most, count_free(free, open_)) + 1 : 1) {
        for (const auto& part : domain.parts) add(Choices(part, free, within, most), most);
        const auto depth = std::min(domain.depth, depths - 1);
        const auto available = count_free(free, domain.cores);
        for (std::uint32_t taken = 0; taken < costs_.size(); ++taken) {
            const auto left = available - taken;
            if (left > 0 && left < domain.cores.size()) ++costs_[taken][depth];
            if (taken > 0) ++costs_[taken][depths + depth];
        }
    }

    void take(std::uint32_t count, std::vector<bool>& free) const {
        for (auto at = parts_.size(); at-- > 0;) {
            const auto from_part = from_part_[at][count];
            parts_[at].take(from_part, free);
            count -= from_part;
        }
        for (auto core = open_.end; count > 0;) {
            if (free[--core]) --count;
            free[core] = false;
        }
    }

private:
    void add(Choices part, std::uint32_t most) {
        const auto size = std::min<std::size_t>(most + 1, costs_.size() + part.costs_.size() - 1);
        std::vector<Fragmentation> best(size, Fragmentation{UINT32_MAX});
        auto& from_part = from_part_.emplace_back(size);
        for (std::uint32_t here = 0; here < part.costs_.size(); ++here) {
            for (std::size_t before = 0; before < costs_.size() && here + before < size; ++before) {
                Fragmentation cost{};
                std::ranges::transform(costs_[before], part.costs_[here], cost.begin(),
                                       std::plus{});
                if (best[here + before] < cost) continue;
                best[here + before] = cost;
                from_part[here + before] = here;
            }
        }
        costs_ = std::move(best);
        parts_.push_back(std::move(part));
    }

    CoreRange open_;
    std::vector<Fragmentation> costs_;  // by number of cores
    std::vector<Choices> parts_;
    // By part, and by the number of cores taken from it and those before it.
    std::vector<std::vector<std::uint32_t>> from_part_;
};

// The smallest domain that has these cores and more, or the machine.
CoreRange around(const Domain& domain, CoreRange range) {
    for (const auto& part : domain.parts) {
        if (part.cores.first <= range.first && range.end <= part.cores.end && part.cores != range) {
            return around(part, range);
        }
    }
    return domain.cores;
}

struct Quota {
    std::uint64_t devices = 0;
    std::uint32_t cores = 0;
};

// Each core goes where there are fewest for each device, so no area has two before all have one.
std::map<CoreRange, Quota> share_out(std::uint32_t count, const std::vector<CoreRange>& devices,
                                     const std::vector<bool>& free) {
    std::map<CoreRange, Quota> quotas;
    for (const auto& near : devices) {
        if (count_free(free, near) > 0) ++quotas[near].devices;
    }
    const auto needier = [](const auto& one, const auto& other) {
        const Quota &a = one.second, &b = other.second;
        return std::pair(a.cores * b.devices, b.devices) <
               std::pair(b.cores * a.devices, a.devices);
    };
    for (; count > 0 && !quotas.empty(); --count) {
        ++std::min_element(quotas.rbegin(), quotas.rend(), needier)->second.cores;
    }
    return quotas;
}

}  // namespace

std::vector<std::uint32_t> choose_cores(const Domain& machine, std::vector<bool> free,
                                        std::uint32_t count, std::span<const CoreRange> devices) {
    const auto free_before = free;
    std::vector<CoreRange> areas(devices.begin(), devices.end());
    if (areas.empty()) areas.push_back(machine.cores);
    count = std::min(count, count_free(free, machine.cores));
    while (count > 0) {
        const auto quotas = share_out(count, areas, free);
        for (const auto& [area, quota] : quotas) {
            const auto taken = std::min(quota.cores, count_free(free, area));
            Choices(machine, free, area, taken).take(taken, free);
            count -= taken;
        }
        if (!quotas.empty()) continue;
        for (auto& area : areas) area = around(machine, area);
    }
    std::vector<std::uint32_t> cores;
    for (std::uint32_t core = 0; core < free.size(); ++core) {
        if (free[core] != free_before[core]) cores.push_back(core);
    }
    return cores;
}

}  // namespace espalier
