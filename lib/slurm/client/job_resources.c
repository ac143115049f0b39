// SPDX-License-Identifier: GPL-2.0-or-later
// Later releases of libslurm have no public calls for these.

#include <config.h>
#include <src/common/job_resources.h>

// The names under which libslurm exports bit_size() and bit_test().
bitoff_t slurm_bit_size(bitstr_t* bitmap);
int slurm_bit_test(bitstr_t* bitmap, bitoff_t bit);

uint32_t esp_cpus_on_nth_node(const job_resources_t* resources, uint32_t position) {
    return resources && resources->cpus && position < resources->nhosts ? resources->cpus[position]
                                                                        : 0;
}

uint64_t esp_memory_on_nth_node(const job_resources_t* resources, uint32_t position) {
    return resources && resources->memory_allocated && position < resources->nhosts
               ? resources->memory_allocated[position]
               : 0;
}

// One bitmap has the cores of all the nodes, and neighbours of the same size share an entry of the
// arrays of sizes.
void esp_each_held_core(const job_resources_t* resources,
                        void (*add)(void* context, uint32_t position, uint32_t core),
                        void* context) {
    if (!resources || !resources->core_bitmap || !resources->sock_core_rep_count) return;
    const bitoff_t bits = slurm_bit_size(resources->core_bitmap);
    bitoff_t bit = 0;
    for (uint32_t position = 0, size = 0, repeats = 0; position < resources->nhosts; position++) {
        if (repeats++ == resources->sock_core_rep_count[size]) {
            size++;
            repeats = 1;
        }
        const uint32_t cores =
            resources->sockets_per_node[size] * resources->cores_per_socket[size];
        for (uint32_t core = 0; core < cores && bit < bits; core++) {
            if (slurm_bit_test(resources->core_bitmap, bit++)) add(context, position, core);
        }
    }
}
