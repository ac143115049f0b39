// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>

#include "schedule/history/workload.hpp"

namespace espalier {

// What backfill knows of the future: running jobs end at their time limits, and some nodes are
// booked for jobs that wait. Like Slurm, it books whole nodes.
class Calendar {
public:
    static constexpr std::time_t never = std::numeric_limits<std::time_t>::max();
    using Running = std::multimap<std::time_t, std::vector<Part>>;  // by their latest ends

    explicit Calendar(const Workload& workload);

    // A job, and the starts that would do for it.
    struct Wanted {
        const Shape& shape;
        std::time_t limit = 0;
        std::time_t from = 0;
        std::time_t until = never;
        unsigned max_level = unlimited;
        // Above that level, and for a plan, any nodes on the lowest level will do.
        unsigned exact_up_to_level = unlimited;
        bool is_plan = false;
    };

    struct Slot {
        std::time_t start = 0;
        unsigned level = 0;
        Placement placement = {};
    };

    std::optional<Slot> first_slot(const Wanted& wanted) const;

    // Quick, since it only counts: false only if the job could not start at `from`, which is
    // now.
    bool has_enough_nodes(const Wanted& wanted) const;

    Running::const_iterator start(std::span<const NodeId> nodes, const Need& need,
                                  std::uint32_t cpus, std::time_t latest_end);
    void end(Running::const_iterator job);

    bool is_unbooked(std::span<const NodeId> nodes, std::time_t start, std::time_t limit) const;
    void book(std::span<const NodeId> nodes, std::time_t start, std::time_t limit);
    void drop_bookings();

private:
    struct Period {
        std::time_t begin = 0;
        std::time_t end = 0;  // the first second after it
    };
    class Search;

    // The first starts, from `from` on, at which a job with that limit would meet no booking.
    Period open_starts(NodeId node, std::time_t from, std::time_t limit) const;

    const Workload& workload_;
    NodeUse use_;
    Running running_;
    std::vector<std::vector<Period>> bookings_;  // by node, in order
    NodeSet booked_;
};

}  // namespace espalier
