// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/gpu_choice.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

namespace espalier {
namespace {

using How = Leaving::How;

// What lies in no pool, and is free once the job's victims have gone.
struct Rest {
    std::vector<bool> cores;
    std::uint64_t memory_mb = 0;

    std::uint32_t count_in(CoreRange range) const {
        return std::count(cores.begin() + range.first, cores.begin() + range.end, true);
    }
    std::uint32_t count() const { return std::ranges::count(cores, true); }
};

// The least is the best.
struct Readiness {
    Leaving when;                 // it is of use
    std::int64_t cpus_short = 0;  // what the job needs beyond its share
    std::int64_t memory_short = 0;
    bool is_intruded = false;  // some of its cores are another job's

    auto operator<=>(const Readiness&) const = default;
};

struct Socket {
    std::vector<std::size_t> gpus;
    std::uint32_t rest_cores = 0;
};

GpuSet set_of(std::span<const std::size_t> numbers) {
    GpuSet gpus = 0;
    for (const auto number : numbers) gpus |= GpuSet{1} << number;
    return gpus;
}

// The socket with the fewest that will do, so that a fuller one stays whole for a larger job.
GpuSet packed(std::vector<Socket> sockets, std::uint32_t count) {
    const auto size_of = [](const Socket& socket) { return socket.gpus.size(); };
    std::ranges::stable_sort(sockets, {}, size_of);
    GpuSet gpus = 0;
    for (; count > 0; sockets.pop_back()) {
        const auto enough = std::ranges::lower_bound(sockets, count, {}, size_of);
        if (enough != sockets.end()) return gpus | set_of(std::span(enough->gpus).first(count));
        gpus |= set_of(sockets.back().gpus);
        count -= sockets.back().gpus.size();
    }
    return gpus;
}

// So many from each socket in turn, beginning with the one that has most cores to spare.
GpuSet spread(std::vector<Socket> sockets, std::uint32_t count, std::uint32_t at_once) {
    std::ranges::stable_sort(sockets, std::greater{}, &Socket::rest_cores);
    GpuSet gpus = 0;
    for (std::size_t first = 0; count > 0 && first < most_owning_gpus; first += at_once) {
        for (const auto& socket : sockets) {
            if (count < at_once || first + at_once > socket.gpus.size()) continue;
            gpus |= set_of(std::span(socket.gpus).subspan(first, at_once));
            count -= at_once;
        }
    }
    return gpus;
}

class ChoiceOnNode {
public:
    ChoiceOnNode(const GpuSite& site, const GpuChoiceTerms& terms)
        : site_(site), gpus_(site.division.gpus), terms_(terms) {}

    std::optional<GpuSet> choose(const GpuWish& wish, GpuSet chosen) {
        std::multimap<Readiness, std::size_t> open;
        for (std::size_t number = 0; number < gpus_.size(); ++number) {
            if (has_gpu(chosen | site_.closed, number) ||
                (!wish.type.empty() && gpus_[number].type != wish.type)) {
                continue;
            }
            const auto holders = last_to_leave(&GpuTenants::Tenant::gpus, number);
            if (holders.how != How::stays) open.emplace(readiness(number, holders, wish), number);
        }
        auto count = std::min<std::uint32_t>(wish.most, open.size());
        for (count -= count % wish.step; count >= std::max(wish.least, 1U); count -= wish.step) {
            const auto gpus = soonest(open, count, wish);
            if (gpus && (!terms_.only_what_it_can_feed || can_feed(*gpus, wish))) return gpus;
        }
        return std::nullopt;
    }

    bool has_looked_at_the_rest() const { return rest_.has_value(); }

private:
    Leaving leaving(const GpuTenants::Tenant& tenant) const {
        return terms_.leaving ? terms_.leaving(tenant.job) : Leaving{.how = How::stays};
    }

    Leaving last_to_leave(GpuSet GpuTenants::Tenant::*part, std::size_t number) const {
        Leaving last;
        for (const auto& tenant : site_.use.tenants) {
            if (has_gpu(tenant.*part, number)) last = std::max(last, leaving(tenant));
        }
        return last;
    }

    const Rest& rest() {
        if (rest_) return *rest_;
        const auto& division = site_.division;
        auto& rest = rest_.emplace(Rest{.cores = std::vector<bool>(division.cores, true),
                                        .memory_mb = division.memory_mb});
        const auto take = [&](std::span<const std::uint32_t> cores, std::uint64_t memory_mb) {
            for (const auto core : cores) {
                if (core < rest.cores.size()) rest.cores[core] = false;
            }
            rest.memory_mb -= std::min(rest.memory_mb, memory_mb);
        };
        take(division.specialised_cores, 0);
        for (const auto& share : division.shares) take(share.cores, share.memory_mb);
        for (const auto& tenant : site_.use.tenants) {
            if (leaving(tenant).how > How::preempted) take(tenant.cores, tenant.rest_memory_mb);
        }
        return rest;
    }

    Readiness readiness(std::size_t number, Leaving holders, const GpuWish& wish) {
        const auto beyond = [](double need, double have) {
            return static_cast<std::int64_t>(std::ceil(std::max(0.0, need - have)));
        };
        Readiness ready{
            .when = holders,
            .cpus_short = beyond(wish.cpus, own_cpus(GpuSet{1} << number)),
            .memory_short = beyond(wish.memory_mb, static_cast<double>(gpus_[number].memory_mb)),
            .is_intruded = has_gpu(site_.use.intruded, number)};
        if (ready.is_intruded && static_cast<double>(cpus_beside_intruders(number)) < wish.cpus)
            ready.when = std::max(holders, last_to_leave(&GpuTenants::Tenant::intrudes_on, number));
        return ready;
    }

    // For a job that does not look ahead, with what is free of the rest.
    std::size_t cpus_beside_intruders(std::size_t number) {
        std::set<std::uint32_t> left(gpus_[number].cores.begin(), gpus_[number].cores.end());
        for (const auto& tenant : site_.use.tenants) {
            if (!has_gpu(tenant.intrudes_on, number)) continue;
            for (const auto core : tenant.cores) left.erase(core);
        }
        return (left.size() + (terms_.leaving ? 0 : rest().count())) * site_.cpus_per_core;
    }

    std::optional<GpuSet> soonest(const std::multimap<Readiness, std::size_t>& open,
                                  std::uint32_t count, const GpuWish& wish) {
        std::map<CoreRange, Socket> by_range;
        std::uint32_t seen = 0;
        for (auto next = open.begin(); next != open.end();) {
            const auto [ready, number] = *next++;
            // Slurm keeps a job's cores to its GPUs' sockets only where it knows those.
            const auto& gpu = gpus_[number];
            by_range[gpu.slurm_knows_socket ? gpu.near : CoreRange{}].gpus.push_back(number);
            if (++seen < count || (next != open.end() && next->first == ready)) continue;
            const auto gpus = among(by_range, count, wish);
            if (static_cast<std::uint32_t>(std::popcount(gpus)) == count) return gpus;
        }
        return std::nullopt;
    }

    GpuSet among(const std::map<CoreRange, Socket>& by_range, std::uint32_t count,
                 const GpuWish& wish) {
        std::vector<Socket> sockets;
        sockets.reserve(by_range.size());
        for (const auto& [range, socket] : by_range) sockets.push_back(socket);
        if (wish.per_socket == 0 && !wish.spreads) {
            const auto gpus = packed(sockets, count);
            // Slurm 22.05 may keep a job for several GPUs to their sockets even if it is not bound.
            if ((count == 1 && !wish.is_bound) || sockets.size() == 1 ||
                has_cpus_nearby(gpus, count * wish.cpus)) {
                return gpus;
            }
        }
        auto socket = sockets.begin();
        for (const auto& [range, unused] : by_range)
            (socket++)->rest_cores = rest().count_in(range);
        return spread(std::move(sockets), count, std::max(wish.per_socket, 1U));
    }

    double own_cpus(GpuSet gpus) const {
        std::size_t cores = 0;
        for (std::size_t number = 0; number < gpus_.size(); ++number)
            cores += has_gpu(gpus, number) ? gpus_[number].cores.size() : 0;
        return static_cast<double>(cores * site_.cpus_per_core);
    }

    bool has_cpus_nearby(GpuSet gpus, double needed) {
        auto cpus = own_cpus(gpus);
        std::set<CoreRange> sockets;
        for (std::size_t number = 0; number < gpus_.size() && cpus < needed; ++number) {
            const auto near = gpus_[number].near;
            if (has_gpu(gpus, number) && sockets.insert(near).second)
                cpus += rest().count_in(near) * site_.cpus_per_core;
        }
        return cpus >= needed;
    }

    bool can_feed(GpuSet gpus, const GpuWish& wish) {
        auto memory_mb = rest().memory_mb;
        for (std::size_t number = 0; number < gpus_.size(); ++number)
            memory_mb += has_gpu(gpus, number) ? gpus_[number].memory_mb : 0;
        const double count = std::popcount(gpus) - 1e-6;  // less what rounding may have added
        return own_cpus(gpus) + rest().count() * site_.cpus_per_core >= count * wish.cpus &&
               static_cast<double>(memory_mb) >= count * wish.memory_mb;
    }

    const GpuSite& site_;
    const std::vector<GpuShare>& gpus_;
    const GpuChoiceTerms& terms_;
    std::optional<Rest> rest_;
};

}  // namespace

std::optional<GpuSet> GpuChooser::choose(const GpuSite& site) {
    const bool is_plain =
        site.use.intruded == 0 && site.closed == 0 && (!terms_.leaving || site.use.taken == 0);
    const std::tuple key(&site.division, site.use.taken, site.cpus_per_core);
    if (const auto found = known_.find(key); is_plain && found != known_.end())
        return found->second;
    ChoiceOnNode choice(site, terms_);
    std::optional<GpuSet> chosen = 0;
    for (const auto& wish : wishes_) {
        const auto more = chosen ? choice.choose(wish, *chosen) : std::nullopt;
        chosen = more && chosen ? std::optional(*chosen | *more) : std::nullopt;
    }
    if (is_plain && !choice.has_looked_at_the_rest()) known_[key] = chosen;
    return chosen;
}

std::optional<GpuSet> GpuChooser::choose_exactly(const GpuSite& site, std::uint32_t count) const {
    auto wish = wishes_.front();
    wish.least = wish.most = count;
    return ChoiceOnNode(site, terms_).choose(wish, 0);
}

}  // namespace espalier
