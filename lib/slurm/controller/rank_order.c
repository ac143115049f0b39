// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/rank_order.h"

#include "slurm/private_headers.h"

uint32_t esp_job_component(const esp_job* job) {
    const job_record_t* slurm_job = slurm_job_of(job);
    return slurm_job->het_job_id ? slurm_job->het_job_offset : 0;
}

uint32_t esp_job_script_node(const esp_job* job) {
    const job_record_t* slurm_job = slurm_job_of(job);
    // Slurm's own choice, on a stand-in: the job's is made later, after any reboot for features.
    job_record_t stand_in = {.batch_features = slurm_job->batch_features,
                             .node_bitmap = slurm_job->node_bitmap};
    const node_record_t* node =
        pick_batch_host(&stand_in) == SLURM_SUCCESS ? find_node_record(stand_in.batch_host) : NULL;
    xfree(stand_in.batch_host);
    return node ? (uint32_t)node->index : 0;
}

char* esp_hostlist_write(const uint32_t* numbers, size_t count) {
    void* names = hostlist_create(NULL);  // its type differs between releases
    for (size_t at = 0; at < count; at++)
        hostlist_push_host(names, node_record_table_ptr[numbers[at]]->name);
    char* text = hostlist_ranged_string_xmalloc(names);
    char* copy = strdup(text);
    xfree(text);
    hostlist_destroy(names);
    return copy;
}
