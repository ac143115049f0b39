// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/terms.hpp"

#include <algorithm>

namespace espalier {

Side side_of(Membership pool, const JobRecord& record, SlurmWishes wishes, bool whole) {
    return {.pool = pool,
            .all_cores = whole || wishes.exclusive || record.exclusive,
            .all_memory = whole || wishes.all_memory,
            .strict = record.whole_nodes && record.whole_nodes->strict};
}

Wholeness wholeness_of(const JobRecord& record, const Policy& policy, std::string_view partition) {
    const auto when = exclusive_when(policy.exclusive, partition);
    if (record.whole_nodes || when == ExclusiveRule::When::always) return Wholeness::always;
    return when ? Wholeness::on_several_nodes : Wholeness::never;
}

Sharing sharing_for_run(SlurmSharing job, Grant grant) {
    using enum Sharing::Change;
    if (grant.beside_pool) {
        return {.change = job.exclusive || job.keeps_others_out ? to_shared : none,
                .closed = grant.whole_nodes || job.keeps_others_out};
    }
    // Slurm's backfill would plan to share the cores even of an exclusive job.
    const bool lacking = grant.whole_nodes && !(job.exclusive && job.keeps_others_out);
    return {.change = lacking ? to_exclusive : none, .closed = lacking};
}

bool would_leave_cores(std::span<const Division* const> divisions, std::span<const PoolSpec> pools,
                       Side side) {
    side.all_cores = true;
    return std::ranges::any_of(divisions, [&](const Division* division) {
        const auto access = access_to(*division, pools, side);
        return access.allowed && !access.barred_cores.empty();
    });
}

}  // namespace espalier
