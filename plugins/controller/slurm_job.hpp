// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/terms.hpp"
#include "slurm/handles.h"

namespace espalier::controller {

// A job that slurmctld holds, with its record and its terms in the partition being tried.
class SlurmJob {
public:
    SlurmJob(esp_job* handle, const Cluster& cluster);
    SlurmJob(const SlurmJob&) = delete;  // its terms point into it
    SlurmJob& operator=(const SlurmJob&) = delete;

    esp_job* handle() const { return handle_; }
    std::uint32_t id() const;
    const Terms& terms() const { return terms_; }
    const Cluster& cluster() const { return terms_.cluster(); }

    // One that cannot be read counts as empty, and has its cause here.
    const JobRecord& record() const { return record_; }
    const std::optional<Error>& record_error() const { return record_error_; }
    void set_record(const JobRecord& record);

    // Under the QOS being tried. Fails with the cause if the job names a pool that it cannot have.
    tl::expected<Membership, std::string> membership() const;

    // Once it has its nodes.
    std::vector<NodeId> nodes() const;
    bool has_whole_nodes() const;

private:
    esp_job* handle_;
    JobRecord record_;
    std::optional<Error> record_error_;
    Terms terms_;
};

std::vector<esp_job*> all_jobs();

}  // namespace espalier::controller
