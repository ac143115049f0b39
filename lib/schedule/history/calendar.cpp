// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/history/calendar.hpp"

#include <algorithm>
#include <queue>

namespace espalier {

// Walks through time, and counts under each switch the nodes on which the job could then start. The
// solver is asked only when some switch has enough.
class Calendar::Search {
public:
    Search(const Calendar& calendar, const Wanted& wanted)
        : calendar_(calendar),
          wanted_(wanted),
          need_(wanted.shape.need),
          area_(calendar.workload_.areas()[wanted.shape.area]),
          fabric_(*area_.fabric),
          use_(calendar.use_),
          next_end_(calendar.running_.begin()),
          suited_(calendar.bookings_.size()),
          open_(calendar.bookings_.size()),
          open_under_(fabric_.switches().size()),
          full_on_level_(fabric_.depth() + 1) {}

    std::optional<Slot> run() {
        now_ = wanted_.from;
        use_.with_room().for_each_shared(area_.nodes, [&](NodeId node) { offer(node); });
        for (; now_ != never && now_ <= wanted_.until; now_ = next_change()) {
            end_jobs();
            while (!changes_.empty() && changes_.top().first <= now_) {
                const auto node = changes_.top().second;
                changes_.pop();
                follow_bookings(node);
            }
            if (auto slot = slot_now()) return slot;
        }
        return std::nullopt;
    }

private:
    std::time_t next_change() const {
        return std::min(next_end_ != calendar_.running_.end() ? next_end_->first : never,
                        changes_.empty() ? never : changes_.top().first);
    }

    void end_jobs() {
        for (; next_end_ != calendar_.running_.end() && next_end_->first <= now_; ++next_end_) {
            use_.release(next_end_->second);
            for (const auto& part : next_end_->second) {
                if (area_.nodes.has(part.node)) offer(part.node);
            }
        }
    }

    // Once running jobs leave a node enough room, only its bookings can be in the way.
    void offer(NodeId node) {
        if (suited_.has(node) || !use_.suits(node, need_)) return;
        suited_.put(node, true);
        follow_bookings(node);
    }

    void follow_bookings(NodeId node) {
        const auto [begin, end] = calendar_.open_starts(node, now_, wanted_.limit);
        const bool is_open = begin == now_;
        if (const auto next = is_open ? end : begin; next != never && next <= wanted_.until)
            changes_.emplace(next, node);
        if (is_open == open_.has(node)) return;
        open_.put(node, is_open);
        has_grown_ |= is_open;
        for (const auto id : fabric_.above(node)) {
            auto& count = open_under_[index_of(id)];
            if (is_open ? ++count == need_.nodes : count-- == need_.nodes)
                full_on_level_[fabric_[id].level] += is_open ? 1 : -1;
        }
    }

    std::optional<Slot> slot_now() {
        if (!std::exchange(has_grown_, false)) return std::nullopt;
        unsigned level = 1;
        while (level <= fabric_.depth() && full_on_level_[level] == 0) ++level;
        if (level > std::min(fabric_.depth(), wanted_.max_level)) return std::nullopt;
        // Counts of nodes settle it, unless the job needs a total of CPUs too.
        if (wanted_.is_plan || level > wanted_.exact_up_to_level)
            return Slot{.start = now_, .level = level, .placement = any_nodes_on(level)};
        auto options = area_.options;
        options.max_level = wanted_.max_level;
        auto placed = use_.place(need_, open_, fabric_, options);
        if (!placed) return std::nullopt;
        return Slot{
            .start = now_, .level = fabric_[placed->top].level, .placement = std::move(*placed)};
    }

    // Some switch of that level has enough.
    Placement any_nodes_on(unsigned level) const {
        std::uint32_t top = 0;
        while (fabric_[SwitchId{top}].level < level || open_under_[top] < need_.nodes) ++top;
        Placement placement{.nodes = {}, .top = SwitchId{top}, .exact = false};
        placement.nodes.reserve(need_.nodes);
        open_.for_each([&](NodeId node) {
            if (placement.nodes.size() < need_.nodes && fabric_.holds(placement.top, node))
                placement.nodes.push_back(node);
        });
        return placement;
    }

    using Change = std::pair<std::time_t, NodeId>;

    const Calendar& calendar_;
    const Wanted& wanted_;
    const Need& need_;
    const Area& area_;
    const Fabric& fabric_;

    std::time_t now_ = 0;
    NodeUse use_;
    Running::const_iterator next_end_;
    NodeSet suited_;
    NodeSet open_;  // suited, and not booked
    std::priority_queue<Change, std::vector<Change>, std::greater<>> changes_;
    std::vector<std::uint32_t> open_under_;  // by switch
    std::vector<int> full_on_level_;         // switches with enough open nodes
    bool has_grown_ = false;
};

Calendar::Calendar(const Workload& workload)
    : workload_(workload),
      use_(workload.capacities()),
      bookings_(workload.capacities().size()),
      booked_(workload.capacities().size()) {}

std::optional<Calendar::Slot> Calendar::first_slot(const Wanted& wanted) const {
    // Most jobs start at once, and there is nothing to count.
    const auto& area = workload_.areas()[wanted.shape.area];
    if (!wanted.is_plan && wanted.until == wanted.from && booked_.count_shared(area.nodes) == 0) {
        auto options = area.options;
        options.max_level = std::min(wanted.max_level, wanted.exact_up_to_level);
        if (auto placed = use_.place(wanted.shape.need, area.nodes, *area.fabric, options))
            return Slot{wanted.from, (*area.fabric)[placed->top].level, std::move(*placed)};
    }
    return Search(*this, wanted).run();
}

bool Calendar::has_enough_nodes(const Wanted& wanted) const {
    const auto& need = wanted.shape.need;
    const auto& area = workload_.areas()[wanted.shape.area];
    if (use_.with_room().count_shared(area.nodes) < need.nodes) return false;
    const auto& fabric = *area.fabric;
    const bool has_span = wanted.max_level < fabric.depth();
    std::vector<std::uint32_t> open_under(has_span ? fabric.switches().size() : 0);
    std::uint32_t most = 0;
    use_.with_room().for_each_shared(area.nodes, [&](NodeId node) {
        if (most == need.nodes || !use_.suits(node, need) ||
            open_starts(node, wanted.from, wanted.limit).begin != wanted.from) {
            return;
        }
        if (!has_span) {
            ++most;
            return;
        }
        for (const auto id : fabric.above(node)) {
            if (fabric[id].level > wanted.max_level) break;
            most = std::max(most, ++open_under[index_of(id)]);
        }
    });
    return most == need.nodes;
}

Calendar::Running::const_iterator Calendar::start(std::span<const NodeId> nodes, const Need& need,
                                                  std::uint32_t cpus, std::time_t latest_end) {
    const auto job = running_.emplace(latest_end, use_.parts_on(nodes, need, cpus));
    use_.hold(job->second);
    return job;
}

void Calendar::end(Running::const_iterator job) {
    use_.release(job->second);
    running_.erase(job);
}

Calendar::Period Calendar::open_starts(NodeId node, std::time_t from, std::time_t limit) const {
    if (!booked_.has(node)) return {from, never};
    for (const auto& [begin, end] : bookings_[index_of(node)]) {
        if (from + limit <= begin) return {from, begin - limit + 1};
        from = std::max(from, end);
    }
    return {from, never};
}

bool Calendar::is_unbooked(std::span<const NodeId> nodes, std::time_t start,
                           std::time_t limit) const {
    return std::ranges::all_of(
        nodes, [&](NodeId node) { return open_starts(node, start, limit).begin == start; });
}

void Calendar::book(std::span<const NodeId> nodes, std::time_t start, std::time_t limit) {
    for (const auto node : nodes) {
        auto& periods = bookings_[index_of(node)];
        periods.insert(std::ranges::upper_bound(periods, start, {}, &Period::begin),
                       {start, start + limit});
        booked_.put(node, true);
    }
}

void Calendar::drop_bookings() {
    booked_.for_each([&](NodeId node) { bookings_[index_of(node)].clear(); });
    booked_ = NodeSet(bookings_.size());
}

}  // namespace espalier
