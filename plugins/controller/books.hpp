// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <set>

#include "controller/site.hpp"
#include "reserve/ledger.hpp"

// What Espalier remembers from one call to the next. All of it can be worked out again from Slurm's
// records. Whoever calls these holds the job write lock, or the one on the configuration.

namespace espalier::controller {

const Ledger& pool_ledger(const SiteState& site);

// Running jobs whose nodes Espalier keeps closed to their own side.
struct ClosedJobs {
    std::set<std::uint32_t> all;
    std::set<std::uint32_t> with_idle_cores;  // on their own side, as by --core-spec
};
const ClosedJobs& closed_jobs(const SiteState& site);

void book_start(esp_job* job, const SiteState& site);
void book_end(const esp_job* job);

// By NodeId.
std::shared_ptr<const std::vector<bool>> nodes_among(const std::string& list,
                                                     const SiteState& site);

// After a change of the site, or of what running jobs hold.
void forget_books() noexcept;

}  // namespace espalier::controller
