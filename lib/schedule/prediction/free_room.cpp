// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/free_room.hpp"

#include <algorithm>

#include "schedule/prediction/features.hpp"
#include "schedule/prediction/gpu_room.hpp"

namespace espalier {
namespace {

using CoreSet = std::vector<bool>;

void remove(CoreSet& set, std::span<const std::uint32_t> cores) {
    for (const auto core : cores) {
        if (core < set.size()) set[core] = false;
    }
}

std::uint32_t size_of(const CoreSet& set) {
    return std::ranges::count(set, true);
}

bool holds_any(const CoreSet& set, std::span<const std::uint32_t> cores) {
    return std::ranges::any_of(cores, [&](auto core) { return core < set.size() && set[core]; });
}

template <typename T>
T less(T amount, std::type_identity_t<T> taken) {
    return amount - std::min(amount, taken);
}

class Survey {
public:
    Survey(const Cluster& cluster, const Load& load, const Claimant& claimant, Outlook outlook)
        : cluster_(cluster),
          load_(load),
          claimant_(claimant),
          job_(claimant.job),
          side_(claimant.restriction.side),
          is_confined_(is_confined(claimant.restriction.pools, side_)),
          partition_(cluster.partition(claimant.partition)),
          outlook_(outlook),
          own_(own_reservation(load, job_)),
          per_job_(read_gres(job_.gres.per_job)),
          per_node_(read_gres(job_.gres.per_node + "," + job_.gres.per_socket)),
          per_task_(read_gres(job_.gres.per_task)),
          needs_(node_needs(job_)) {
        // These are judged here, exactly.
        needs_.constraint = needs_.gres = needs_.gpu_type = {};
        if (side_.all_cores) needs_.charged_threads = job_.charged_threads;
        if (outlook.heeds_reservations) others_ = reservations_in_the_way(load, job_, partition_);
        // What GPUs own is left open here, and taken off by its amount.
        auto open = side_;
        for (std::size_t at = 0; at < cluster.policy.pools.size(); ++at) {
            if (cluster.policy.pools[at].is_per_gpu()) open.lenders.set(at);
        }
        for (const auto& division : cluster.plan().divisions)
            accesses_.push_back(access_to(division, cluster.policy.pools, open));
        // Later releases take a --nodelist that is longer than -N as the nodes to choose among.
        chooses_among_required_ = job_.max_nodes > 0 && job_.required.size() > job_.max_nodes;
    }

    std::optional<Candidate> offer_of(NodeId id) const {
        auto node = cluster_.facts.node(id);
        if (!node || !is_eligible(*node)) return std::nullopt;
        const auto threads = std::max(node->threads_per_core, 1U);
        const auto usable = usable_cores(id);
        const auto shares = gpu_room_of(id);
        const auto cores = beside(shares, &Amounts::cores, free_cores(id, usable, shares));
        const auto memory = free_memory(id, shares);
        if (cores == 0 || !memory || (side_.strict && shares.kept.cores > 0)) return std::nullopt;

        const auto all_gpus = node->gpus;
        const auto gpus = free_gpus(*node);
        if (!gpus) return std::nullopt;
        const auto most_gpus = claimant_.restriction.gpus.most_on_a_node();
        node->gpus = shares.own.cores > 0 ? std::min(*gpus, most_gpus) : *gpus;
        node->memory_mb = *memory;
        node->cpus = cores * threads;
        node->cpus_are_exact = true;
        node->required = !chooses_among_required_ && std::ranges::binary_search(job_.required, id);
        auto needs = needs_;
        needs.threads_per_core = threads_used(threads);
        if (!side_.all_cores) node->cpus = within_limits(*node, needs.threads_per_core) * threads;
        if (node->cpus / threads * needs.threads_per_core < std::max(needs.cpus, 1U))
            return std::nullopt;
        if (side_.all_cores && !can_feed_all_gpus(*node)) return std::nullopt;
        auto candidate = idle_candidate(*node, needs);
        if (!candidate || (side_.all_cores && node->cpus > partition_.limits.max_cpus_per_node))
            return std::nullopt;

        if (job_.tasks_per_node > 0 && job_.cpus_per_gpu == 0 && !job_.overcommit)
            candidate->cpus = std::min(candidate->cpus, needs.cpus);
        const bool is_outside = own_ != nullptr && !own_->cores.contains(id);
        candidate->tier = (load_of(id).must_boot ? 2 : 0) + (is_outside ? 1 : 0);
        candidate->cores = less(size_of(usable), shares.kept.cores);
        candidate->spare_gpus = side_.all_cores ? less(all_gpus, gpus_in(job_.gres.per_node)) : 0;
        candidate->free_cpus = cores * threads;
        candidate->idle = cores == candidate->cores;
        candidate->idle_gpus = less(
            all_gpus, outlook_.heeds_jobs ? count_of(load_of(id).used_gres, {.kind = "gpu"}) : 0);
        return candidate;
    }

private:
    const NodeLoad& load_of(NodeId node) const { return load_.nodes[index_of(node)]; }
    const Machine& machine_of(NodeId node) const {
        return cluster_.inventory().nodes[index_of(node)];
    }

    // Null where no pool divides the node, or pools are not in force.
    const Access* access_of(NodeId node) const {
        const auto* division = cluster_.plan().division_of(node);
        if (division == nullptr || claimant_.restriction.plan == nullptr) return nullptr;
        return &accesses_[division - cluster_.plan().divisions.data()];
    }

    GpuRoom gpu_room_of(NodeId node) const {
        if (access_of(node) == nullptr || (is_confined_ && side_.gpu_pools.none())) return {};
        return gpu_room_on(node, *cluster_.plan().division_of(node), claimant_.restriction,
                           outlook_.heeds_jobs ? &load_ : nullptr);
    }

    // What the shares of GPUs leave the job of an amount that is free.
    template <typename T>
    T beside(const GpuRoom& shares, T Amounts::*part, T free) const {
        if (is_confined_ && side_.gpu_pools.any()) return std::min(free, shares.own.*part);
        return less(free, shares.kept.*part);
    }

    bool is_eligible(const NodeSpec& node) const {
        const auto* access = access_of(node.id);
        const auto& load = load_of(node.id);
        const auto& machine = machine_of(node.id);
        return claimant_.restriction.allows(node.id) &&
               (access ? access->allowed : !is_confined_) &&
               (load.in_service || !outlook_.heeds_outages) &&
               (load.is_ready || !outlook_.heeds_jobs) &&
               (own_ == nullptr || own_->lets_jobs_out || own_->cores.contains(node.id)) &&
               (!chooses_among_required_ || std::ranges::binary_search(job_.required, node.id)) &&
               !std::ranges::binary_search(job_.excluded, node.id) &&
               job_.threads_per_core <= machine.threads_per_core &&
               job_.sockets_per_node <= machine.sockets &&
               job_.cores_per_socket <= machine.cores_per_socket &&
               has_features(node.features, job_.constraint);
    }

    // Those of the job's side, whether they are in use or not.
    CoreSet usable_cores(NodeId node) const {
        const auto& machine = machine_of(node);
        CoreSet cores(std::size_t{machine.sockets} * machine.cores_per_socket, true);
        if (!job_.specialises_cores) remove(cores, machine.specialised_cores);
        if (const auto* access = access_of(node)) remove(cores, access->barred_cores);
        return cores;
    }

    // False if the reservations leave the job no part of the node.
    bool keep_to_reservations(NodeId node, CoreSet& cores) const {
        for (const auto* other : others_) {
            const auto found = other->cores.find(node);
            if (found == other->cores.end()) continue;
            if (found->second.empty() || side_.all_cores) return false;
            remove(cores, found->second);
        }
        if (own_ == nullptr || own_->lets_jobs_out) return true;
        const auto& reserved = own_->cores.at(node);
        for (std::uint32_t core = 0; core < cores.size() && !reserved.empty(); ++core) {
            if (!std::ranges::binary_search(reserved, core)) cores[core] = false;
        }
        return reserved.empty() || !side_.all_cores;
    }

    // As _verify_node_state() of cons_tres, which sees only the jobs of the same side.
    bool may_join(NodeId node, const CoreSet& usable, const GpuRoom& shares) const {
        const auto company = company_in(partition_, job_.oversubscribe);
        if (company == Company::alone && load_of(node).used_cpus > 0) return false;
        if (is_confined_ && shares.own.cores > 0) return true;
        bool is_closed_to_sharers = false;
        bool has_foreign_sharers = false;
        for (const auto& [other, holding] : load_.tenants_of(node)) {
            if (!holds_any(usable, holding.cores) ||
                std::ranges::count(shares.within_their_shares, &other) > 0)
                continue;
            if (side_.all_cores || other.company == Company::alone) return false;
            is_closed_to_sharers |= other.company == Company::shares_nodes;
            has_foreign_sharers |=
                other.bars_other_partitions && other.partition != claimant_.partition;
        }
        return company == Company::shares_cores ? !is_closed_to_sharers : !has_foreign_sharers;
    }

    void keep_whole_sockets(NodeId node, CoreSet& cores) const {
        const auto size = machine_of(node).cores_per_socket;
        for (auto first = cores.begin(); first != cores.end(); first += size) {
            if (std::count(first, first + size, false) > 0) std::fill_n(first, size, false);
        }
    }

    // Of those among `cores` that RestrictedCoresPerGPU keeps, the ones for GPUs of other jobs.
    std::uint32_t kept_for_gpus(NodeId node, const CoreSet& cores) const {
        const auto found = cluster_.facts.gpu_cores.find(node);
        if (found == cluster_.facts.gpu_cores.end() || side_.all_cores) return 0;
        const auto& kept = found->second;
        auto others = cores;
        remove(others, kept.cores);
        const auto free = kept.cores.empty() ? kept.count : size_of(cores) - size_of(others);
        const auto node_gpus = std::max(cluster_.facts.node(node).value_or(NodeSpec{}).gpus, 1U);
        const auto gpus = std::max({needs_.gpus, gpus_in(job_.gres.per_job),
                                    needs_.gpus_per_task * std::max(job_.tasks, 1U)});
        return less(free, kept.count / node_gpus * std::min(gpus, node_gpus));
    }

    std::uint32_t free_cores(NodeId node, const CoreSet& usable, const GpuRoom& shares) const {
        auto cores = usable;
        if (!keep_to_reservations(node, cores)) return 0;
        // Jobs that are not known may be on any side.
        const auto unknown = outlook_.heeds_jobs ? load_.unattributed_cores(node) : 0;
        if (outlook_.heeds_jobs) {
            if (!may_join(node, usable, shares)) return 0;
            remove(cores, load_.held_cores(node));
        }
        if (unknown > 0 && (side_.all_cores || partition_.allocates_sockets)) return 0;
        if (partition_.allocates_sockets) keep_whole_sockets(node, cores);
        return less(size_of(cores), unknown + kept_for_gpus(node, cores));
    }

    // Unset if the job wants all of it, and some is in use.
    std::optional<std::uint64_t> free_memory(NodeId node, const GpuRoom& shares) const {
        const auto use = outlook_.heeds_jobs ? load_.memory_use(node) : MemoryUse{};
        MemoryView memory{.size_mb = machine_of(node).memory_mb, .used_mb = use.total_mb};
        if (const auto* access = access_of(node); access && cluster_.inventory().allocates_memory)
            memory = memory_view(*cluster_.plan().division_of(node), *access, use);
        const bool wants_all = job_.all_memory && needs_.memory_mb_per_gpu == 0;
        if (partition_.counts_memory && wants_all && memory.used_mb > shares.used_memory_mb)
            return std::nullopt;
        const auto free = less(memory.size_mb, memory.used_mb);
        return partition_.counts_memory ? beside(shares, &Amounts::memory_mb, free) : free;
    }

    // Those of the job's type. Unset if the node lacks any generic resource that the job needs.
    std::optional<std::uint32_t> free_gpus(const NodeSpec& node) const {
        if (per_job_.empty() && per_node_.empty() && per_task_.empty()) return node.gpus;
        const auto all = node.gres ? read_gres(*node.gres)
                                   : std::vector{GresCount{.kind = "gpu", .count = node.gpus}};
        const auto used =
            outlook_.heeds_jobs ? load_of(node.id).used_gres : std::vector<GresCount>{};
        std::uint64_t gpus = node.gpus;
        for (const auto* list : {&per_job_, &per_node_, &per_task_}) {
            for (const auto& wanted : *list) {
                const auto free = count_free(all, used, wanted);
                if (free < (list == &per_job_ ? 1 : wanted.count)) return std::nullopt;
                if (wanted.kind == "gpu") gpus = std::min(gpus, free);
            }
        }
        if (gpus < std::uint64_t{needs_.gpus_per_task} * job_.tasks_per_node) return std::nullopt;
        return gpus;
    }

    // An exclusive job gets all the GPUs of its type, and gres_select_filter_remove_unusable()
    // wants the job's CPUs and memory for each of them.
    bool can_feed_all_gpus(const NodeSpec& node) const {
        return needs_.gpus == 0 || (std::uint64_t{needs_.cpus_per_gpu} * node.gpus <= node.cpus &&
                                    needs_.memory_mb_per_gpu * node.gpus <= node.memory_mb);
    }

    std::uint32_t threads_used(std::uint32_t threads) const {
        if (job_.threads_per_core > 0) threads = std::min(threads, job_.threads_per_core);
        if (job_.tasks_per_core == 0) return threads;
        return std::min(threads, job_.tasks_per_core * std::max(job_.cpus_per_task, 1U));
    }

    // In cores. A job pays its memory for each CPU on whole cores, or on whole sockets.
    std::uint32_t within_limits(const NodeSpec& node, std::uint32_t threads_used) const {
        const auto threads = std::max(node.threads_per_core, 1U);
        std::uint64_t cores = node.cpus / threads;
        if (needs_.memory_mb_per_cpu > 0 && !cluster_.facts.slurm.allocates_threads) {
            cores = std::min(cores, node.memory_mb / (needs_.memory_mb_per_cpu * threads_used));
            if (partition_.allocates_sockets) cores -= cores % machine_of(node.id).cores_per_socket;
        }
        auto allowed = partition_.limits.max_cpus_per_node / threads;
        for (const auto& [other, holding] : load_.tenants_of(node.id)) {
            if (outlook_.heeds_jobs && other.partition == claimant_.partition)
                allowed = less(allowed, holding.cores.size());
        }
        return std::min<std::uint64_t>(cores, allowed);
    }

    const Cluster& cluster_;
    const Load& load_;
    const Claimant& claimant_;
    const JobSpec& job_;
    const Side& side_;
    bool is_confined_;
    const Partition& partition_;
    Outlook outlook_;
    const Reservation* own_;
    std::vector<const Reservation*> others_;
    std::vector<GresCount> per_job_;
    std::vector<GresCount> per_node_;
    std::vector<GresCount> per_task_;
    NodeNeeds needs_;
    std::vector<Access> accesses_;  // by division
    bool chooses_among_required_ = false;
};

}  // namespace

std::vector<Candidate> free_room(const Cluster& cluster, const Load& load, const Claimant& claimant,
                                 Outlook outlook) {
    const Survey survey(cluster, load, claimant, outlook);
    std::vector<Candidate> candidates;
    for (const auto node : cluster.nodes_in(claimant.partition)) {
        if (const auto offer = survey.offer_of(node)) candidates.push_back(*offer);
    }
    return candidates;
}

const Reservation* own_reservation(const Load& load, const JobSpec& job) {
    if (job.reservation.empty()) return nullptr;
    const auto found = std::ranges::find(load.reservations, job.reservation, &Reservation::name);
    return found != load.reservations.end() ? &*found : nullptr;
}

std::vector<const Reservation*> reservations_in_the_way(const Load& load, const JobSpec& job,
                                                        const Partition& partition) {
    const auto* own = own_reservation(load, job);
    if (own != nullptr && own->overlaps) return {};
    const auto minutes = job.minutes > 0 ? job.minutes : partition.limits.max_minutes;
    const auto end = load.now + std::time_t{60} * minutes;
    std::vector<const Reservation*> found;
    for (const auto& each : load.reservations) {
        if (&each != own && each.start < end && each.end > load.now) found.push_back(&each);
    }
    return found;
}

}  // namespace espalier
