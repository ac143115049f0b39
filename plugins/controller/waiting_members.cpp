// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/waiting_members.hpp"

#include "base/text.hpp"
#include "controller/job_spec.hpp"
#include "controller/slurm_job.hpp"
#include "slurm/controller/job.h"

namespace espalier::controller {

WaitingMembers find_waiting_members(const Cluster& cluster) {
    WaitingMembers members{.second = std::time(nullptr)};
    for (auto* handle : all_jobs()) {
        if (!esp_job_waits_for_room(handle)) continue;
        for (const auto partition : split(esp_job_partition_names(handle), ',')) {
            if (!WantedShares::may_matter(cluster, partition, esp_job_asks_for_gres(handle)))
                continue;
            const SlurmJob job(handle, cluster);
            auto spec = whole_spec_of(handle);
            if (const char* several = esp_job_qos_names(handle); *several != 0)
                spec.qos = lowercase(several);
            if (members.wanted.add(Terms(cluster, job.record(), partition), spec))
                members.jobs.insert(job.id());
        }
    }
    return members;
}

}  // namespace espalier::controller
