// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <set>

#include "schedule/terms.hpp"

namespace espalier {

// The nodes on which a waiting member could use its pool, so that no loan may start there.
class WantedShares {
public:
    // Whether a job could be a member of a pool that lends. This is far quicker than add().
    static bool may_matter(const Cluster& cluster, std::string_view partition, bool asks_for_gres);

    // A job that could start but for room, in one of its partitions. False if it is a member of no
    // pool that lends.
    bool add(const Terms& terms, const JobSpec& job);

    PoolSet on(NodeId node) const {
        return index_of(node) < by_node_.size() ? by_node_[index_of(node)] : PoolSet{};
    }

private:
    void mark(const Terms& terms, const JobSpec& job, const PoolSet& pools);

    std::vector<PoolSet> by_node_;
    std::set<std::string> kinds_;  // of the jobs so far; most want the same nodes as another
};

}  // namespace espalier
