// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "controller/site.hpp"
#include "job/record.hpp"

namespace espalier::controller {

struct Fit {
    std::optional<std::size_t> may_share;  // a pool that may then divide its nodes
    bool inside = false;                   // the job is confined to that pool
};

// Fails only if the job is impossible in every partition and QOS that it asks for.
Result<Fit> check_fit(esp_submission* submission, const JobRecord& record, const SiteState& site);

}  // namespace espalier::controller
