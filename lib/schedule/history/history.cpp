// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/history/history.hpp"

#include <algorithm>
#include <tuple>

namespace espalier {
namespace {

using Ending = PastJob::Ending;

// Shorter ids first, so that numbers are in their order.
auto name_of(const PastJob& job) {
    return std::pair(job.id.size(), std::string_view(job.id));
}

struct LastRecord {
    std::time_t start = 0;
    std::time_t end = 0;
    Ending ending = Ending::unknown;
};

// Takes `next`, a record with the same id that starts no earlier, into `kept`. False if it is
// another job: Slurm uses its numbers again.
bool absorb(PastJob& kept, PastJob& next, const LastRecord& last, Merged& merged) {
    if (last.ending == Ending::resized &&
        (next.ending != Ending::resized || next.end != last.end)) {
        ++merged.resized;
    } else if (next.start == last.start) {
        ++merged.repeated;
    } else if (last.ending == Ending::for_good && next.queued != kept.queued) {
        return false;
    } else if (last.ending != Ending::requeued && next.start <= kept.end) {
        // sacct --truncate cuts a job in two where one dump ends and the next begins.
        kept.end = std::max(kept.end, next.end);
        ++merged.repeated;
    } else {
        kept = std::move(next);
        ++merged.requeued;
    }
    return true;
}

}  // namespace

void History::add(PastJob job, std::vector<NodeRun> nodes) {
    std::ranges::sort(nodes, {}, &NodeRun::first);
    job.first_run = runs.size();
    std::size_t covered = 0;  // the number after the highest so far
    for (const auto& [first, count] : nodes) {
        const auto from = std::max(covered, index_of(first));
        const auto to = index_of(first) + count;
        if (to <= from) continue;
        if (job.run_count == 0 || from > covered) {
            runs.push_back({.first = first, .count = 0});
            ++job.run_count;
        }
        runs.back().count += to - from;
        job.node_count += to - from;
        covered = to;
    }
    jobs.push_back(std::move(job));
}

std::vector<NodeId> History::nodes_of(const PastJob& job) const {
    std::vector<NodeId> nodes;
    nodes.reserve(job.run_count > 0 ? job.node_count : 0);
    for (auto at = job.first_run; at < job.first_run + job.run_count; ++at) {
        const auto first = static_cast<std::uint32_t>(runs[at].first);
        for (auto node = first; node < first + runs[at].count; ++node)
            nodes.push_back(NodeId{node});
    }
    return nodes;
}

Merged merge_records(std::vector<PastJob>& jobs) {
    // All records of a resized job may have its first start. Of other twins, the longer counts.
    std::ranges::sort(jobs, {}, [](const PastJob& job) {
        const bool is_resized = job.ending == Ending::resized;
        return std::tuple(name_of(job), job.start, !is_resized, is_resized ? job.end : -job.end,
                          job.first_run);
    });
    Merged merged;
    std::size_t kept = 0;
    LastRecord last;
    for (auto& job : jobs) {
        const LastRecord next{.start = job.start, .end = job.end, .ending = job.ending};
        if (kept == 0 || jobs[kept - 1].id != job.id || !absorb(jobs[kept - 1], job, last, merged))
            std::swap(jobs[kept++], job);
        last = next;
    }
    jobs.resize(kept);
    std::ranges::sort(jobs, {}, [](const PastJob& job) {
        return std::tuple(job.start, job.queued, name_of(job));
    });
    return merged;
}

}  // namespace espalier
