// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/mpi_job.h"

#include "slurm/controller/submission_private.h"
#include "src/common/job_resources.h"

size_t esp_job_cpus_by_node(const esp_job* job, esp_node_cpus* nodes, size_t room) {
    job_resources_t* resources = slurm_job_of(job)->job_resrcs;
    if (!resources || !resources->node_bitmap || !resources->cpus) return 0;
    size_t count = 0;
    const node_record_t* node;
    for (int index = 0; count < room && (node = next_node(&index)); index++) {
        if (!bit_test(resources->node_bitmap, index)) continue;
        nodes[count] =
            (esp_node_cpus){.cores = resources->cpus[count] / MAX(node->tpc, 1),
                            .cpus = job_resources_get_node_cpu_cnt(resources, count, index)};
        count++;
    }
    return count;
}

uint32_t esp_job_cpus_per_task(const esp_job* job) {
    const job_record_t* slurm_job = slurm_job_of(job);
    const uint32_t cpus = given16(slurm_job->details->cpus_per_task);
    return cpus > 1 || (slurm_job->bit_flags & JOB_CPUS_SET) ? cpus : 0;
}

void esp_submission_count_cores(esp_submission* submission) {
    job_desc_msg_t* job = submission->job;
    const bool sized = given16(job->cpus_per_task) > 1 || (job->bitflags & JOB_CPUS_SET) ||
                       given16(job->ntasks_per_core) > 0 || job->threads_per_core == 1;
    if (!sized && given32(job->num_tasks) > 1) job->ntasks_per_core = 1;
}

const char* esp_submission_preference(const esp_submission* submission) {
    return submission->job->prefer ? submission->job->prefer : "";
}

void esp_submission_set_preference(esp_submission* submission, const char* features) {
    xfree(submission->job->prefer);
    submission->job->prefer = xstrdup(features);
}

void esp_submission_set_constraint(esp_submission* submission, const char* features) {
    xfree(submission->job->features);
    submission->job->features = xstrdup(features);
}

const char* esp_submission_partition_names(const esp_submission* submission) {
    const job_desc_msg_t* job = submission->job;
    if (job->partition) return job->partition;
    const slurmctld_resv_t* reservation =
        job->reservation ? find_resv_name(job->reservation) : NULL;
    if (reservation && reservation->partition) return reservation->partition;
    return default_part_name ? default_part_name : "";
}
