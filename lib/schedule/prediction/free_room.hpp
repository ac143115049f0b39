// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/job_spec.hpp"
#include "schedule/prediction/load.hpp"
#include "schedule/restriction.hpp"

// What each node could give a job, worked out as cons_tres does but without it.

namespace espalier {

// Which parts of the load count.
struct Outlook {
    bool heeds_jobs = true;
    bool heeds_reservations = true;  // those of others; a job always keeps to its own
    bool heeds_outages = true;
};

inline constexpr Outlook as_it_is{};
inline constexpr Outlook if_idle{.heeds_jobs = false, .heeds_reservations = false};
inline constexpr Outlook at_best{
    .heeds_jobs = false, .heeds_reservations = false, .heeds_outages = false};

// A job in one partition, on one side of the pools.
struct Claimant {
    const JobSpec& job;  // after in_partition()
    std::string_view partition;
    Restriction restriction;  // with no plan where pools are not in force
};

// The nodes on which the job could have a part, without sharing a core or preempting.
std::vector<Candidate> free_room(const Cluster& cluster, const Load& load, const Claimant& claimant,
                                 Outlook outlook);

// Null if the job names none, or one that is not known.
const Reservation* own_reservation(const Load& load, const JobSpec& job);

// Those of others that would be in force while the job ran, if it started now.
std::vector<const Reservation*> reservations_in_the_way(const Load& load, const JobSpec& job,
                                                        const Partition& partition);

}  // namespace espalier
