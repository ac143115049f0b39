// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/slurm_job.hpp"

#include "controller/cluster_facts.hpp"
#include "controller/job_spec.hpp"
#include "slurm/controller/cluster.h"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"

namespace espalier::controller {

SlurmJob::SlurmJob(esp_job* handle, const Cluster& cluster)
    : handle_(handle), terms_(cluster, record_, esp_partition_name(esp_job_partition(handle))) {
    const char* text = esp_job_variable(handle, record_variable);
    if (text == nullptr) return;
    if (auto record = decode_record(text)) {
        record_ = std::move(*record);
    } else {
        record_error_ = record.error();
    }
}

std::uint32_t SlurmJob::id() const {
    return esp_job_id(handle_);
}

void SlurmJob::set_record(const JobRecord& record) {
    if (record == record_) return;
    esp_job_set_variable(handle_, record_variable, encode_record(record).c_str());
    record_ = record;
}

tl::expected<Membership, std::string> SlurmJob::membership() const {
    if (!terms_.may_be_member()) return Membership{};
    const auto traits = traits_of(handle_);
    return terms_.membership(traits, traits.qos);
}

std::vector<NodeId> SlurmJob::nodes() const {
    return node_list(esp_job_nodes(handle_));
}

bool SlurmJob::has_whole_nodes() const {
    return terms_.gets_whole_nodes(esp_nodes_count(esp_job_nodes(handle_)));
}

std::vector<esp_job*> all_jobs() {
    std::vector<esp_job*> jobs(esp_job_count());
    esp_jobs_list(jobs.data());
    return jobs;
}

}  // namespace espalier::controller
