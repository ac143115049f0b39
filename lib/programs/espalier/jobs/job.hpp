// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Jobs as the controller reports them.

#include "programs/espalier/controller.hpp"
#include "schedule/prediction/predict.hpp"

namespace espalier::cli {

using Job = slurm_job_info_t;

// 123, 123_4 for a task of an array, or 123+1 for a component.
struct JobName {
    std::string text;
    std::uint32_t id = 0;
    std::optional<std::uint32_t> task = {};
    std::optional<std::uint32_t> component = {};
};

Result<JobName> parse_job_name(const std::string& text);

// Null if the controller has no such job, or hides it from the caller.
Result<std::shared_ptr<const Job>> load_job(const JobName& name);
tl::unexpected<Error> no_such_job(const JobName& name);
// Never null: it fails unless the job holds nodes.
Result<std::shared_ptr<const Job>> load_running_job(const JobName& name);

std::string id_of(const Job& job);
bool is_pending(const Job& job);
bool holds_nodes(const Job& job);

// What the job asks of Slurm, with Espalier's options as its SystemComment has them.
PlainJob plain_job_of(const Job& job, const Cluster& cluster);

// Until it has found nodes for a job, Slurm shows a guess at their number as both ends of its
// range. So "1-1" may stand for -N1, which plain_job_of() takes it for, or for no -N at all.
bool may_have_no_node_count(const Job& job);

// From its ReqTRES, such as "cpu=16,mem=2G,node=1".
std::uint32_t count_asked(const Job& job, std::string_view resource);

}  // namespace espalier::cli
