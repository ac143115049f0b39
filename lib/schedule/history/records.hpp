// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schedule/history/replay.hpp"

namespace espalier {

// The sums of what Espalier noted of the jobs, those on one node too.
struct Records {
    struct SpanUse {
        std::size_t jobs = 0;
        std::size_t held_back = 0;
        Waits waits;  // for the span alone, of all its jobs
        Locality locality;
    };
    struct Use {
        std::size_t jobs = 0;
        double cpu_hours = 0;
    };

    std::size_t jobs = 0;
    std::map<std::string, SpanUse> by_span;
    std::map<std::string, Use> by_pool;
    Use killed;  // for memory
    std::map<std::string, Use> killed_by_user;
};

Records records_of(const Workload& workload);

}  // namespace espalier
