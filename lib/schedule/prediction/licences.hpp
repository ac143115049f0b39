// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/job_spec.hpp"
#include "schedule/prediction/load.hpp"

namespace espalier {

// "a:2,b@server" gives two of a, and one of the other. The kind of each is its name.
std::vector<GresCount> read_licences(std::string_view list);

struct LicenceLack {
    GresCount wanted;
    Licence licence;
    bool is_certain = true;  // false if only reservations stand in the way, which may be for later
};

// Those of which too few are free. With "a|b" any one will do.
std::vector<LicenceLack> lacking_licences(const Load& load, const JobSpec& job);

// Fails if the cluster will never have enough.
Result<void> check_licences(const Load& load, const JobSpec& job);

}  // namespace espalier
