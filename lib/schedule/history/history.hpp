// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "topology/ids.hpp"

namespace espalier {

// Nodes with consecutive numbers.
struct NodeRun {
    NodeId first{};
    std::uint32_t count = 0;
};

// What Espalier noted of a job under `accounting: true`.
struct Noted {
    std::uint32_t span = 0;  // positions in the History's names, of which the first is empty
    std::uint32_t pool = 0;
    std::uint32_t span_wait = 0;  // in seconds
    bool was_killed = false;      // for memory
};

// A job that has run. A history may have millions, so it is small.
struct PastJob {
    // A job that is requeued or resized goes on in another record.
    enum class Ending : std::uint8_t { unknown, for_good, requeued, resized };

    std::string id = {};
    std::uint32_t user = 0;  // positions in the History's names
    std::uint32_t partition = 0;
    std::time_t queued = 0;
    std::time_t start = 0;
    std::time_t end = 0;
    std::time_t limit = 0;  // in seconds; 0 if it is not known, as are the next two
    std::uint32_t cpus = 0;
    std::uint32_t gpus = 0;
    std::uint32_t node_count = 0;
    std::uint32_t run_count = 0;  // 0 if its nodes are not known
    std::size_t first_run = 0;
    Ending ending = Ending::unknown;
    std::optional<Noted> noted = {};

    std::time_t seconds() const { return end - start; }
    double node_hours() const { return static_cast<double>(seconds()) * node_count / 3600; }
};

struct History {
    std::vector<PastJob> jobs;
    std::vector<std::string> names = {""};
    std::deque<NodeRun> runs;

    // The runs may overlap, and come in any order.
    void add(PastJob job, std::vector<NodeRun> nodes);
    std::vector<NodeId> nodes_of(const PastJob& job) const;  // in order
};

struct Merged {
    std::size_t repeated = 0;  // in dumps that overlap
    std::size_t requeued = 0;  // runs before a job's last
    std::size_t resized = 0;   // records after the one that the scheduler placed
};

// Leaves one record of each job, in the order of their starts.
Merged merge_records(std::vector<PastJob>& jobs);

// Is told now and then how many jobs are done.
using Progress = std::function<void(std::size_t)>;

}  // namespace espalier
