// SPDX-License-Identifier: GPL-2.0-or-later
#include "topology/switch_budget.hpp"

#include <algorithm>
#include <numeric>

namespace espalier::search {
namespace {

// The least value in [low, high] for which `holds`, or `high`.
template <typename T>
T least_where(T low, T high, auto holds) {
    while (low < high) {
        const T middle = low + (high - low) / 2;
        if (holds(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

}  // namespace

SwitchBudget::SwitchBudget(const Walk& walk, const Goal& goal, unsigned level)
    : goal_(goal), segment_at_(walk.size()) {
    for (std::uint32_t at = 0; at < walk.size();) {
        Segment segment{.costs = walk[at].level == level, .gains = {}};
        segment_at_[at] = static_cast<std::uint32_t>(segments_.size());
        for (const auto end = segment.costs ? walk[at].end : at + 1; at < end; ++at) {
            for (const auto* node : walk[at].nodes) {
                segment.gains.push_back(gain_of(*node, goal));
                highest_gain_ = std::max(highest_gain_, segment.gains.back());
            }
        }
        switches_ += segment.costs ? 1 : 0;
        if (segment.costs || !segment.gains.empty()) segments_.push_back(std::move(segment));
    }
}

std::int64_t SwitchBudget::above_toll(const Segment& segment, std::int64_t toll) {
    std::int64_t sum = 0;
    for (const auto gain : segment.gains) sum += std::max<std::int64_t>(0, gain - toll);
    return sum;
}

std::int64_t SwitchBudget::most_within(std::uint32_t limit, auto value) const {
    std::int64_t sum = 0;
    std::vector<std::int64_t> values;
    for (const auto& segment : segments_) {
        if (segment.costs) {
            values.push_back(value(segment));
        } else {
            sum += value(segment);
        }
    }
    const auto last = values.begin() + std::min<std::size_t>(limit, values.size());
    std::nth_element(values.begin(), last, values.end(), std::greater{});
    return std::accumulate(values.begin(), last, sum);
}

std::int64_t SwitchBudget::most_gain(std::uint32_t limit, std::int64_t toll) const {
    return toll * goal_.max_nodes +
           most_within(limit, [&](const Segment& segment) { return above_toll(segment, toll); });
}

// The bound is convex in the toll.
std::int64_t SwitchBudget::best_toll(std::uint32_t limit) const {
    return least_where<std::int64_t>(0, highest_gain_, [&](auto toll) {
        return most_gain(limit, toll) <= most_gain(limit, toll + 1);
    });
}

std::uint32_t SwitchBudget::lower_bound() const {
    const auto size = [](const Segment& segment) { return std::ssize(segment.gains); };
    return least_where<std::uint32_t>(0, switches_, [&](auto limit) {
        return most_within(limit, size) >= goal_.min_nodes &&
               most_gain(limit, best_toll(limit)) >= goal_.gain;
    });
}

void SwitchBudget::set_limit(std::uint32_t limit) {
    limit_ = limit;
    toll_ = best_toll(limit);
    const std::size_t width = limit + 1;
    reach_.assign((segments_.size() + 1) * width, Reach{});
    for (auto at = segments_.size(); at-- > 0;) {
        const auto& segment = segments_[at];
        const std::array<std::int64_t, 3> own{std::ssize(segment.gains), above_toll(segment, 0),
                                              above_toll(segment, toll_)};
        const std::size_t price = segment.costs ? 1 : 0;
        const auto* after = &reach_[(at + 1) * width];
        for (std::size_t allowed = 0; allowed < width; ++allowed) {
            auto& reach = reach_[at * width + allowed] = after[allowed];
            for (std::size_t part = 0; allowed >= price && part < own.size(); ++part) {
                const auto with =
                    std::min<std::int64_t>(max_gain, own[part] + after[allowed - price][part]);
                reach[part] = std::max(reach[part], static_cast<std::int32_t>(with));
            }
        }
    }
}

bool SwitchBudget::can_finish(std::uint32_t at, std::uint32_t used, std::int32_t nodes,
                              std::int32_t gain) const {
    const auto& [more_nodes, more_gain, more_above_toll] =
        reach_[std::size_t{segment_at_[at]} * (limit_ + 1) + (limit_ - used)];
    return nodes + more_nodes >= goal_.min_nodes && gain + more_gain >= goal_.gain &&
           gain + toll_ * (goal_.max_nodes - nodes) + more_above_toll >= goal_.gain;
}

}  // namespace espalier::search
