// SPDX-License-Identifier: GPL-2.0-or-later
// What a running job holds on each of its nodes.

#include "slurm/controller/job.h"
#include "slurm/controller/view/private.h"

bool esp_next_holding(esp_holding_cursor* at) {
    const job_resources_t* resources = at->resources;
    if (!resources || !resources->node_bitmap || !resources->core_bitmap ||
        !resources->sock_core_rep_count || at->host + 1 >= (int)resources->nhosts) {
        return false;
    }
    const int number = esp_next_bit(resources->node_bitmap, at->number + 1);
    if (number < 0) return false;
    if (at->repeats == resources->sock_core_rep_count[at->run]) {
        at->run++;
        at->repeats = 0;
    }
    at->repeats++;
    at->number = number;
    at->host++;
    at->first_core += at->cores;
    at->cores = resources->sockets_per_node[at->run] * resources->cores_per_socket[at->run];
    return at->first_core + at->cores <= bit_size(resources->core_bitmap);
}

bool esp_holds_any_of(const esp_holding_cursor* at, bitstr_t* cores) {
    for (int core = 0; core < MIN(at->cores, bit_size(cores)); core++) {
        if (bit_test(cores, core) && bit_test(at->resources->core_bitmap, at->first_core + core))
            return true;
    }
    return false;
}

size_t esp_job_holdings(const esp_job* job, esp_holding* holdings, size_t room) {
    size_t count = 0;
    for (esp_holding_cursor at = esp_holdings_of(slurm_job_of(job)); esp_next_holding(&at);
         count++) {
        if (count >= room) continue;
        const uint64_t* memory = at.resources->memory_allocated;
        holdings[count] = (esp_holding){.node = at.number,
                                        .memory_mb = memory ? memory[at.host] : 0,
                                        .first_bit = at.first_core,
                                        .node_cores = at.cores};
    }
    return count;
}

bool esp_job_holds_core(const esp_job* job, const esp_holding* holding, uint32_t core) {
    return bit_test(slurm_job_of(job)->job_resrcs->core_bitmap, holding->first_bit + core);
}
