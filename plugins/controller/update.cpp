// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/update.hpp"

#include <memory>

#include "controller/comments.hpp"
#include "controller/job_fields.hpp"
#include "controller/job_spec.hpp"
#include "schedule/admission.hpp"
#include "slurm/controller/daemon.h"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"

namespace espalier::controller {

Result<void> apply_update(esp_job* handle, const esp_submission* request, const Cluster& cluster) {
    const auto changes = options_in(request, update_variable);
    if (changes.empty()) return {};
    if (!esp_job_is_pending(handle) || esp_job_partition(handle) == nullptr)
        return failure("it is not pending");
    SlurmJob job(handle, cluster);
    const std::unique_ptr<esp_submission, void (*)(esp_submission*)> again(
        esp_submission_like(handle), esp_submission_free);
    const auto update = update_options(cluster, changes, applicant_of(again.get()), job.record(),
                                       esp_job_read_traits(handle).asked_exclusive);
    if (!update) return tl::unexpected(update.error());
    job.set_record(update->record);
    if (update->gives_up_whole_nodes) give_up_whole_nodes(job);
    give_fields_back(job);
    if (const auto priority = update->record.priority) esp_job_try_again(handle, *priority);
    if (cluster.is_active()) comment_afresh(job);
    esp_wake_scheduler();
    return {};
}

}  // namespace espalier::controller
