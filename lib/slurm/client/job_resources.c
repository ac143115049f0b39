// SPDX-License-Identifier: GPL-2.0-or-later
// Later releases of libslurm have no public call for this.

#include <config.h>
#include <src/common/job_resources.h>

uint32_t esp_cpus_on_nth_node(const job_resources_t* resources, uint32_t position) {
    return resources && resources->cpus && position < resources->nhosts ? resources->cpus[position]
                                                                        : 0;
}
