// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <slurm/slurmdb.h>

#include <deque>
#include <optional>
#include <string>

namespace espalier {

// Which jobs a call to slurmdbd is about.
class JobSelection {
public:
    // JOBCOND_FLAG_*
    explicit JobSelection(std::uint32_t flags) {
        condition_.db_flags = SLURMDB_JOB_FLAG_NOTSET;
        condition_.flags = flags;
    }
    JobSelection(const JobSelection&) = delete;
    ~JobSelection() {
        for (auto* list : {condition_.step_list, condition_.cluster_list, condition_.state_list}) {
            if (list != nullptr) slurm_list_destroy(list);
        }
    }

    void add_job(std::uint32_t id, std::optional<std::uint32_t> task,
                 std::optional<std::uint32_t> component = {}) {
        auto& job = jobs_.emplace_back();
        job.array_task_id = task.value_or(NO_VAL);
        job.het_job_offset = component.value_or(NO_VAL);
        job.step_id.job_id = id;
        job.step_id.step_id = job.step_id.step_het_comp = NO_VAL;
        append(condition_.step_list, &job);
    }

    void in_cluster(const std::string& name) {
        append(condition_.cluster_list, texts_.emplace_back(name).data());
    }

    void ended_as(std::uint32_t state, std::time_t end) {
        append(condition_.state_list, texts_.emplace_back(std::to_string(state)).data());
        condition_.usage_start = condition_.usage_end = end;
    }

    slurmdb_job_cond_t* get() { return &condition_; }

private:
    static void append(decltype(slurm_list_create(nullptr))& list, void* item) {
        if (list == nullptr) list = slurm_list_create(nullptr);
        slurm_list_append(list, item);
    }

    slurmdb_job_cond_t condition_{};
    // The lists point into these.
    std::deque<slurm_selected_step_t> jobs_;
    std::deque<std::string> texts_;
};

}  // namespace espalier
