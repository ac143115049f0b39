// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/site.hpp"
#include "job/record.hpp"

namespace espalier::controller {

// Turns a submission's options into its record, or says why the job can never run.
// `site` is null if the select shadow is not in force.
Result<void> admit(esp_submission* submission, const SiteState* site);

// Reads the options that the submission has into `record`, and checks each by itself.
Result<void> read_options(esp_submission* submission, const SiteState& site, JobRecord& record);

// The name of one of Espalier's options that the job has.
std::optional<std::string_view> first_option(const esp_submission* submission);

}  // namespace espalier::controller
