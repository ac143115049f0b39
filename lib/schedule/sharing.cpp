// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/sharing.hpp"

namespace espalier {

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

}  // namespace espalier
