// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/history/collector.hpp"

#include "job/summary.hpp"
#include "programs/espalier/hostlist.hpp"

namespace espalier::cli {
namespace {

// Ranges and their runs; about 100 MB.
constexpr std::size_t most_remembered = 1'500'000;

PastJob::Ending ending_of(const HistoryRow& row) {
    switch (row.ending) {
        case HistoryRow::Ending::for_good:
            return PastJob::Ending::for_good;
        case HistoryRow::Ending::requeued:
            return PastJob::Ending::requeued;
        case HistoryRow::Ending::resized:
            return PastJob::Ending::resized;
        default:
            return PastJob::Ending::unknown;
    }
}

}  // namespace

Collector::Collector(const Scene& scene, Window window, std::uint32_t processors_per_node)
    : window_(window), processors_per_node_(processors_per_node) {
    const auto& cluster = *scene.cluster;
    for (const auto& topology : cluster.facts.topologies) {
        for (const auto& each : topology.switches) {
            for (const auto node : each.nodes) nodes_.emplace(scene.name_of(node), node);
        }
    }
}

Result<void> Collector::add(const HistoryRow& row) {
    const auto leave_out = [](std::size_t& count) {
        ++count;
        return Result<void>{};
    };
    if (row.kind == HistoryRow::Kind::step) return leave_out(left_out.steps);
    if (row.kind == HistoryRow::Kind::never_started) return leave_out(left_out.never_started);
    if (row.kind == HistoryRow::Kind::still_runs) return leave_out(left_out.still_running);
    if (row.start < window_.since.value_or(0) || (window_.until && row.start > *window_.until))
        return leave_out(left_out.outside_period);
    auto read = runs_in(row.nodes);
    if (!read) return tl::unexpected(read.error());
    auto& runs = *read;
    if (!runs) return leave_out(left_out.unknown_nodes);

    PastJob job{.id = std::string(row.id),
                .user = position_of(row.user),
                .partition = position_of(row.partition),
                .queued = std::min(row.queued.value_or(row.start), row.start),
                .start = row.start,
                .end = row.end,
                .limit = row.limit.value_or(0),
                .cpus = row.cpus,
                .gpus = row.gpus,
                .ending = ending_of(row),
                .noted = noted_in(row.comment)};
    if (row.nodes.empty()) {
        job.node_count = (row.cpus - 1) / processors_per_node_ + 1;
    } else if (runs->empty()) {
        return failure("NodeList names no node");
    }
    history.add(std::move(job), std::move(*runs));
    return {};
}

Result<Collector::Runs> Collector::runs_in(std::string_view hostlist) {
    const auto ranges = ranges_in_hostlist(hostlist);
    if (!ranges) return tl::unexpected(ranges.error());
    if (remembered_ > most_remembered) {
        ranges_.clear();
        remembered_ = 0;
    }
    std::vector<NodeRun> all;
    for (const auto& range : *ranges) {
        auto found = ranges_.find(range);
        if (found == ranges_.end()) {
            auto expanded = expand(range);
            if (!expanded) return expanded;
            found = ranges_.emplace(range, std::move(*expanded)).first;
            ++remembered_;
        }
        const auto& runs = found->second;
        if (!runs) return Runs{};
        all.insert(all.end(), runs->begin(), runs->end());
        if (all.size() > nodes_.size() * 2) return failure("NodeList repeats its nodes");
    }
    return all;
}

Result<Collector::Runs> Collector::expand(const std::string& range) {
    // The tree cannot have them all, and naming them takes time.
    if (count_in_hostlist(range) > nodes_.size()) {
        if (first_unknown_node.empty()) first_unknown_node = range;
        return Runs{};
    }
    const auto names = expand_hostlist(range);
    if (!names) return tl::unexpected(names.error());
    std::vector<NodeRun> runs;
    for (const auto& name : *names) {
        const auto found = nodes_.find(name);
        if (found == nodes_.end()) {
            if (first_unknown_node.empty()) first_unknown_node = name;
            return Runs{};
        }
        if (runs.empty() ||
            index_of(runs.back().first) + runs.back().count != index_of(found->second))
            runs.push_back({.first = found->second, .count = 0});
        ++runs.back().count;
    }
    remembered_ += runs.size();
    return runs;
}

std::uint32_t Collector::position_of(std::string_view name) {
    const auto [found, is_new] = names_.try_emplace(std::string(name), history.names.size());
    if (is_new) history.names.emplace_back(name);
    return found->second;
}

std::optional<Noted> Collector::noted_in(std::string_view comment) {
    const auto summary = read_summary(comment);
    if (!summary) return std::nullopt;
    Noted noted{.pool = position_of(summary->pool()),
                .span_wait = static_cast<std::uint32_t>(summary->span_wait.count()),
                .was_killed = !summary->memory.kills.empty()};
    for (const auto& [name, value] : summary->comment.options) {
        if (name == "span" && value != "none") noted.span = position_of(value);
    }
    return noted;
}

}  // namespace espalier::cli
