// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Jobs as the controller reports them.

#include "programs/espalier/controller.hpp"
#include "programs/espalier/jobs/shape.hpp"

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

std::string id_of(const Job& job);
bool is_pending(const Job& job);
bool holds_nodes(const Job& job);

// With Espalier's options as its SystemComment has them.
JobShape shape_of(const Job& job);

// Espalier's own line of a SystemComment, less its signature and the options; or nothing.
std::string state_in(std::string_view comment);

}  // namespace espalier::cli
