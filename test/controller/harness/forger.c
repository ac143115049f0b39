// SPDX-License-Identifier: GPL-2.0-or-later
// A SPANK plugin such as any user can load through a slurm.conf of their own. It sends the
// controller the entry that its two arguments give, a name and a value.
#include <slurm/spank.h>

SPANK_PLUGIN(forger, 1)

int slurm_spank_init_post_opt(spank_t spank, int count, char* arguments[]) {
    if (count != 2) return -1;
    // plugstack.conf has no way to quote a space.
    for (char* at = arguments[1]; *at; ++at) {
        if (*at == '+') *at = ' ';
    }
    return spank_job_control_setenv(spank, arguments[0], arguments[1], 1) ? -1 : 0;
}
