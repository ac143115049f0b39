// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/timeline/fit_search.hpp"

#include <algorithm>
#include <utility>

namespace espalier {
namespace {

// What the nodes under a switch have between them. A job cannot fit there until this is enough,
// and most jobs fit as soon as it is.
struct Sums {
    std::int64_t nodes = 0;
    std::int64_t required = 0;
    std::int64_t cpus = 0;
    std::int64_t gpus = 0;

    void add(const Candidate& node, int times) {
        if (node.cpus == 0) return;
        nodes += times;
        required += node.required ? times : 0;
        cpus += std::int64_t{node.cpus} * times;
        gpus += std::int64_t{node.gpus} * times;
    }

    void add(const Sums& other) {
        nodes += other.nodes;
        required += other.required;
        cpus += other.cpus;
        gpus += other.gpus;
    }

    bool are_enough(const Wants& wants) const {
        const auto& request = wants.request;
        return cpus >= request.cpus && nodes >= std::max(request.min_nodes, 1U) &&
               gpus >= request.gpus && required >= wants.required_nodes;
    }
};

constexpr std::uint32_t no_change = unlimited;

}  // namespace

FitSearch::FitSearch(Prospect& prospect, Prospect::Source source, NodeBits offered,
                     const Fabric& fabric, const Wants& wants, const SolverOptions& options)
    : prospect_(prospect),
      source_(std::move(source)),
      offered_(offered),
      fabric_(fabric),
      wants_(wants),
      options_(options) {}

std::optional<std::size_t> FitSearch::first_with_enough(std::size_t last, unsigned max_level) {
    std::vector<Sums> sums(fabric_.switches().size());
    std::vector<std::uint32_t> latest(64 * offered_.words.size(), no_change);
    std::uint32_t at = 0;
    for (std::size_t step = 0; step <= last; ++step) {
        const auto changes = prospect_.changes_until(step, source_);
        for (; at < changes.size(); ++at) {
            const auto& node = changes[at].candidate;
            if (node.cpus == 0 || !offered_.has(node.node)) continue;
            Sums gain;
            gain.add(node, 1);
            const auto before = std::exchange(latest[index_of(node.node)], at);
            if (before != no_change) gain.add(changes[before].candidate, -1);
            for (const auto top : fabric_.above(node.node)) {
                if (fabric_[top].level > max_level) break;
                sums[index_of(top)].add(gain);
                if (sums[index_of(top)].are_enough(wants_)) return step;
            }
        }
    }
    return std::nullopt;
}

std::optional<FitSearch::Fit> FitSearch::first_fit(std::size_t first, std::size_t last,
                                                   unsigned max_level) {
    const auto likely = first <= last ? first_with_enough(last, max_level) : std::nullopt;
    if (!likely) return std::nullopt;
    // The job fits at no step before `low`. Strides double until it fits, and then halve.
    auto low = std::max(first, *likely);
    std::optional<Fit> fit;
    for (std::size_t stride = 1; low < (fit ? fit->step : last + 1); stride *= fit ? 1 : 2) {
        const auto step = fit ? low + (fit->step - low) / 2 : std::min(last, low + stride - 1);
        if (const auto level = level_at(step, max_level)) {
            fit = {.step = step, .level = *level};
        } else {
            low = step + 1;
        }
    }
    return fit;
}

std::optional<unsigned> FitSearch::level_at(std::size_t step, unsigned max_level) {
    auto options = options_;
    options.max_level = max_level;
    options.level_only = true;
    const auto placement = place(fabric_, candidates_at(step), wants_.request, options);
    if (!placement) return std::nullopt;
    return fabric_[placement->top].level;
}

std::vector<NodeForecast> FitSearch::nodes_at(std::size_t step) {
    const auto changes = prospect_.changes_until(step, source_);
    std::vector<std::uint32_t> latest(64 * offered_.words.size(), no_change);
    std::size_t count = 0;
    for (std::uint32_t at = 0; at < changes.size(); ++at) {
        const auto node = changes[at].candidate.node;
        if (changes[at].most_cpus == 0 || !offered_.has(node)) continue;
        count += std::exchange(latest[index_of(node)], at) == no_change ? 1 : 0;
    }
    std::vector<NodeForecast> nodes;
    nodes.reserve(count);
    for (auto at = latest.begin(); nodes.size() < count; ++at) {
        if (*at != no_change) nodes.push_back(changes[*at]);
    }
    return nodes;
}

std::vector<Candidate> FitSearch::candidates_at(std::size_t step) {
    return candidates_of(nodes_at(step));
}

bool FitSearch::slurm_may_differ(std::size_t step) {
    return !binds_slurm(options_) && may_suffice(nodes_at(step), wants_);
}

bool FitSearch::matters(std::size_t step) {
    return std::ranges::any_of(prospect_.changes_at(step, source_), [&](const NodeForecast& node) {
        return offered_.has(node.candidate.node);
    });
}

std::vector<NodeId> FitSearch::nodes_that_could_serve(std::size_t step) {
    const auto nodes = nodes_at(step);
    std::vector<Sums> sums(fabric_.switches().size());
    for (const auto& node : nodes) {
        for (const auto top : fabric_.above(node.candidate.node))
            sums[index_of(top)].add(node.candidate, 1);
    }
    const auto has_enough = [&](SwitchId top) {
        return fabric_[top].level <= span() && sums[index_of(top)].are_enough(wants_);
    };
    std::vector<NodeId> serving;
    for (const auto& node : nodes) {
        const auto id = node.candidate.node;
        if (span() == unlimited || std::ranges::any_of(fabric_.above(id), has_enough))
            serving.push_back(id);
    }
    return serving;
}

std::vector<std::uint32_t> FitSearch::jobs_ended(std::size_t step, std::span<const NodeId> nodes) {
    std::vector<std::uint64_t> words(offered_.words.size());
    for (const auto node : nodes) words[index_of(node) / 64] |= 1ULL << index_of(node) % 64;
    const auto is_wanted = [wanted = NodeBits{words}](const NodeForecast& node) {
        return wanted.has(node.candidate.node);
    };
    std::vector<std::uint32_t> jobs;
    for (auto at = prospect_.preemptable_count() + 1; at <= step; ++at) {
        if (std::ranges::any_of(prospect_.changes_at(at, source_), is_wanted))
            jobs.push_back(prospect_.departure(at).job);
    }
    return jobs;
}

}  // namespace espalier
