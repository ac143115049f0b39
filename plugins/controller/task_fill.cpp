// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/task_fill.hpp"

#include "mpi/fill.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"
#include "slurm/controller/mpi_job.h"

namespace espalier::controller {

void admit_fill(esp_submission* submission, const JobRecord& record) {
    if (record.whole_nodes && record.whole_nodes->fill) esp_submission_count_cores(submission);
}

void export_fill(esp_job* job, const JobRecord& record) {
    std::vector<NodeCpus> nodes;
    if (record.whole_nodes && record.whole_nodes->fill) {
        std::vector<esp_node_cpus> read(esp_nodes_count(esp_job_nodes(job)));
        read.resize(esp_job_cpus_by_node(job, read.data(), read.size()));
        for (const auto& node : read) nodes.push_back({.cores = node.cores, .cpus = node.cpus});
    }
    if (nodes.empty()) {
        esp_job_export(job, fill_variable, nullptr);  // an earlier run may have left one
        return;
    }
    const auto fill = fill_nodes(nodes, esp_job_cpus_per_task(job));
    esp_job_export(job, fill_variable, encode_fill(fill).c_str());
}

}  // namespace espalier::controller
