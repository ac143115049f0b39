// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/slice_fit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "job/comment.hpp"
#include "schedule/confinement.hpp"

namespace espalier {
namespace {

bool has_multiple(const Request& request, std::uint32_t size) {
    return request.max_nodes / size * size >= request.min_nodes;
}

Result<void> check_count(std::uint32_t size, const JobSpec& job) {
    const auto range = request_in_slices(job);
    if (has_multiple(range, size)) return {};
    const auto nearest = nearest_multiples(range.max_nodes, size);
    if (range.min_nodes == range.max_nodes) {
        return failure(
            fmt::format("the job has {} node{}, which is no multiple of {}; ask for {} nodes",
                        range.min_nodes, range.min_nodes == 1 ? "" : "s", size, nearest));
    }
    return failure(
        fmt::format("the job can have {} to {} nodes, and none of these is a multiple of {}; ask "
                    "for {} nodes, with a task for each",
                    range.min_nodes, range.max_nodes, size, nearest));
}

std::optional<Placement> any_placement(const SlicedJob& job) {
    return place(job.fabric, job.nodes, job.request,
                 {.weights_first = false,
                  .max_level = job.max_level,
                  .level_only = true,
                  .slices = job.slices});
}

SlicedJob in_slices(SlicedJob job, Slices slices) {
    job.slices = std::move(slices);
    return job;
}

// The most nodes up to `limit`, whatever they offer and whichever the job names.
std::optional<Placement> largest_set(SlicedJob job, std::uint32_t limit) {
    std::vector<Candidate> optional(job.nodes.begin(), job.nodes.end());
    for (auto& node : optional) node.required = false;
    job.nodes = optional;
    job.request = {.max_nodes = limit, .count = Request::Count::most};
    return any_placement(job);
}

std::size_t size_of(const std::optional<Placement>& placement) {
    return placement ? placement->nodes.size() : 0;
}

// Of the narrowest slice that no switch can hold.
std::optional<std::string> lack_of_a_switch(const SlicedJob& job, const LevelNames& names) {
    for (auto slice = job.slices.end(); slice-- != job.slices.begin();) {
        auto one = in_slices(job, {slice + 1, job.slices.end()});
        one.max_level = std::min(slice->level, job.max_level);
        const auto largest = largest_set(one, slice->nodes);
        if (!largest || largest->nodes.size() == slice->nodes) continue;
        return fmt::format(
            "a slice of {} nodes does not fit under one switch of {}, of which {} has the most "
            "for this job, {}",
            slice->nodes, describe_level(one.max_level, names),
            printable(job.fabric[largest->top].name), largest->nodes.size());
    }
    return std::nullopt;
}

bool nest(const Slices& slices) {
    return std::ranges::adjacent_find(slices, [](const Slice& outer, const Slice& inner) {
               return outer.level <= inner.level || outer.nodes % inner.nodes != 0;
           }) == slices.end();
}

// By a change of one slice: to the largest size that will do, or to the lowest level.
std::vector<std::string> nearest_slices(const SlicedJob& job, const LevelNames& names) {
    // Each try takes a millisecond or so on the largest clusters.
    constexpr unsigned most_tries = 64;
    unsigned tries = 0;
    std::vector<std::string> found;
    const auto will_do = [&](const Slices& slices) {
        if (!nest(slices) || !has_multiple(job.request, slices.front().nodes) ||
            ++tries > most_tries || !any_placement(in_slices(job, slices))) {
            return false;
        }
        found.push_back("--slice=" + format_slices(slices, names));
        return true;
    };
    for (std::size_t at = 0; at < job.slices.size() && found.empty(); ++at) {
        auto one = in_slices(job, {});
        one.max_level = job.slices[at].level;
        auto smaller = job.slices;
        smaller[at].nodes = size_of(largest_set(one, job.slices[at].nodes - 1));
        while (smaller[at].nodes > 1 && !will_do(smaller)) --smaller[at].nodes;
        auto higher = job.slices;
        while (++higher[at].level <= job.fabric.depth() && !will_do(higher)) continue;
    }
    return found;
}

Error about(const Slices& slices, const JobSpec& job, const LevelNames& names, const Error& cause) {
    auto option = "--slice=" + format_slices(slices, names);
    if (slices == Slices{{.nodes = job.segment, .level = 1}})
        option = fmt::format("--segment={} (on a tree, {})", job.segment, option);
    return {fmt::format("{}: {}", option, cause.message)};
}

Result<void> check_other_options(const JobSpec& job) {
    if (job.contiguous)
        return failure("--contiguous picks nodes by their names; leave one of the two out");
    if (job.constraint.find('*') == std::string::npos) return {};
    return failure(
        "for a count in --constraint Slurm picks each feature's nodes apart; leave one of the two "
        "out");
}

}  // namespace

Request request_in_slices(const JobSpec& job) {
    auto request = least_request(job);
    if (job.max_nodes == 0) {
        request.min_nodes = std::max<std::uint32_t>(request.min_nodes, job.required.size());
        const auto node_gpus = gpus_in(job.gres.per_node);
        const bool names_no_size = job.tasks == 0 && job.cpus <= request.min_nodes;
        if (request.gpus > 0 && node_gpus > 0) {
            request.max_nodes = request.min_nodes = std::max(request.gpus / node_gpus, 1U);
        } else if (request.gpus > 0) {
            request.max_nodes = request.gpus;
        } else if (job.tasks_per_node > 0 || names_no_size) {
            request.max_nodes = request.min_nodes;
        }
    }
    if (job.tasks > 0) request.max_nodes = std::min(request.max_nodes, job.tasks);
    request.max_nodes = std::max(request.max_nodes, request.min_nodes);
    return request;
}

Result<void> check_slices(const Slices& slices, const JobSpec& job, const Fabric& fabric,
                          const LevelNames& names) {
    const auto& widest = slices.front();
    return check_level(widest.level, fabric, names, slice_option, {})
        .and_then([&] { return check_count(widest.nodes, job); })
        .and_then([&] { return widest.nodes > 1 ? check_other_options(job) : Result<void>{}; })
        .map_error([&](const Error& cause) { return about(slices, job, names, cause); });
}

bool fits_in_slices(const SlicedJob& job) {
    return any_placement(job).has_value();
}

std::optional<std::string> lack_of_slices(const SlicedJob& job, const LevelNames& names) {
    if (job.slices.empty() || any_placement(job) || !any_placement(in_slices(job, {})))
        return std::nullopt;
    if (auto lack = lack_of_a_switch(job, names)) return lack;
    const auto size = job.slices.front().nodes;
    const auto slices = format_slices(job.slices, names);
    if (!has_multiple(job.request, size))
        return fmt::format("the job's count of nodes is no multiple of {}", size);
    const auto needed = (job.request.min_nodes + size - 1) / size;
    const auto room = size_of(largest_set(job, job.request.max_nodes)) / size;
    const auto where = job.max_level < job.fabric.depth()
                           ? " under one switch of " + describe_level(job.max_level, names)
                           : "";
    if (room < needed) {
        return fmt::format("the job needs {} slice{} of {}, and there is room for {}{}", needed,
                           needed == 1 ? "" : "s", slices, room, where);
    }
    if (std::ranges::any_of(job.nodes, &Candidate::required)) {
        return fmt::format(
            "the nodes that the job names (--nodelist) cannot be made up to slices of {}{}", slices,
            where);
    }
    return fmt::format("no slices of {}{} have the CPUs and GPUs that the job needs", slices,
                       where);
}

Result<void> check_room_for_slices(const SlicedJob& job, const JobSpec& spec,
                                   const LevelNames& names) {
    const auto lack = lack_of_slices(job, names);
    if (!lack) return {};
    std::vector<std::string> remedies;
    if (const auto most = size_of(largest_set(job, job.request.max_nodes));
        most > 0 && most < job.request.min_nodes) {
        remedies.push_back(fmt::format("ask for {} nodes", most));
    }
    for (const auto& option : nearest_slices(job, names)) remedies.push_back("use " + option);
    if (remedies.empty()) remedies.emplace_back("leave that option out");
    return tl::unexpected(about(job.slices, spec, names,
                                {fmt::format("{}; {}", *lack, fmt::join(remedies, ", or "))}));
}

}  // namespace espalier
