// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include "job/slices.hpp"
#include "mpi/stacks.hpp"

namespace espalier {
namespace {

using enum JobOption::Concern;

std::string as_typed(const std::string& value) {
    return value;
}
std::string as_flag(bool) {
    return "";
}

template <typename T>
const T& value_in(const T& member) {
    return member;
}

template <typename T>
const T& value_in(const std::optional<T>& member) {
    return *member;  // NOLINT(bugprone-unchecked-optional-access): field() has checked it
}

// For an option that is one member of the record, reached by `path`. That member is empty, unset
// or false in a job without the option.
template <auto parse, auto format, auto... path>
constexpr JobOption::Field field() {
    return {.read =
                [](std::string_view value, const LevelNames*, JobRecord& record) {
                    return parse(value).map([&](auto parsed) { (record.*....*path) = parsed; });
                },
            .show = [](const JobRecord& record, const LevelNames&) -> std::optional<std::string> {
                const auto& member = (record.*....*path);
                if (member == std::remove_cvref_t<decltype(member)>{}) return std::nullopt;
                return std::string(format(value_in(member)));
            },
            .drop = [](JobRecord& record) { (record.*....*path) = {}; }};
}

Result<void> read_span(std::string_view value, const LevelNames* levels, JobRecord& record) {
    if (levels == nullptr) return check_span_syntax(value);
    return parse_span(value, *levels).map([&](const Span& span) { record.span = span; });
}

std::optional<std::string> show_span(const JobRecord& record, const LevelNames& levels) {
    if (!record.span) return std::nullopt;
    return format_span(*record.span, levels);
}

void drop_span(JobRecord& record) {
    record.span.reset();
    record.span_wait_began.reset();
}

Result<void> read_slices(std::string_view value, const LevelNames* levels, JobRecord& record) {
    return parse_slices(value, levels).map([&](const Slices& slices) { record.slices = slices; });
}

std::optional<std::string> show_slices(const JobRecord& record, const LevelNames& levels) {
    if (record.slices.empty()) return std::nullopt;
    return format_slices(record.slices, levels);
}

void drop_slices(JobRecord& record) {
    record.slices.clear();
}

// In the order in which a job's comment shows them.
constexpr std::array options{
    JobOption{.name = span_option,
              .argument = "LEVEL[@WAIT]",
              .usage = "wait for nodes under one switch of LEVEL: leaf, a number, one of the "
                       "site's level names, best or none; after WAIT (written like --time) take "
                       "the best there is",
              .concern = placement,
              .field = {.read = read_span, .show = show_span, .drop = drop_span},
              .saved_as = ""},  // the record has a spelling of its own, without the site's names
    JobOption{.name = slice_option,
              .argument = "N[:LEVEL],...",
              .usage = "wait for nodes in slices of N, each under one switch of LEVEL (default: "
                       "leaf); up to three nest, widest first, as in 32:pod,8:leaf",
              .concern = placement,
              .field = {.read = read_slices, .show = show_slices, .drop = drop_slices},
              .saved_as = "slice"},
    JobOption{.name = "balance",
              .argument = "",
              .usage = "spread the nodes evenly over the fewest leaves that hold them",
              .concern = placement,
              .field = field<parse_flag, as_flag, &JobRecord::balance>(),
              .saved_as = "balance",
              .value_is_optional = true,
              .saved_without_value = "1"},
    JobOption{.name = rank_order_option,
              .argument = "tree|slurm",
              .usage = "tree: number the ranks along the switch tree, as --slice does too; slurm: "
                       "by the nodes' names",
              .concern = ranks,
              .field = field<parse_rank_order, format_rank_order, &JobRecord::rank_order>(),
              .saved_as = "ranks"},
    JobOption{.name = "core-pool",
              .argument = "NAME",
              .usage = "run on the cores that the site has set aside as pool NAME",
              .concern = placement,
              .field = field<parse_pool_name, as_typed, &JobRecord::core_pool>(),
              .saved_as = "pool"},
    JobOption{.name = "whole-nodes",
              .argument = "fill,strict",
              .usage = "unshared nodes with all their memory and the least waste; fill: start one "
                       "task for each core obtained; strict: only nodes that no core pool shares",
              .concern = placement,
              .field = field<parse_whole_nodes, format_whole_nodes, &JobRecord::whole_nodes>(),
              .saved_as = "whole",
              .value_is_optional = true},
    JobOption{.name = "among",
              .argument = "LIST",
              .usage = "choose only among these nodes: a hostlist, or names and * patterns joined "
                       "by |",
              .concern = placement,
              .field = field<parse_among, as_typed, &JobRecord::among>(),
              .saved_as = "among"},
    JobOption{
        .name = "on-oom",
        .argument = "task|step|job",
        .usage = "what ends when the kernel kills a process for memory: only that process, "
                 "its step, or the whole job as OUT_OF_MEMORY",
        .concern = memory,
        .field = field<parse_on_oom, format_on_oom, &JobRecord::memory, &MemoryOptions::on_oom>(),
        .saved_as = "on_oom"},
    JobOption{.name = "mem-warn",
              .argument = "PERCENT[:SIGNAL]",
              .usage = "warn once for each node on which the job reaches PERCENT of its memory, "
                       "and send SIGNAL there; none: do not warn",
              .concern = memory,
              .field = field<parse_memory_warning, format_memory_warning, &JobRecord::memory,
                             &MemoryOptions::warning>(),
              .saved_as = "mem_warn"},
    JobOption{
        .name = "mem-report",
        .argument = "yes|no",
        .usage = "at the end, print each node's peak memory beside the request",
        .concern = memory,
        .field = field<parse_memory_report, as_flag, &JobRecord::memory, &MemoryOptions::report>(),
        .saved_as = "mem_report",
        .value_is_optional = true,
        .saved_without_value = "1"},
    JobOption{.name = mpi_stack_option,
              .argument = "NAME",
              .usage = "set up the job for this one of the site's MPI stacks, so that srun and "
                       "mpirun work with it; none: for no stack",
              .concern = mpi,
              .field = field<parse_stack_name, as_typed, &JobRecord::mpi_stack>(),
              .saved_as = "mpi"},
};

Result<void> read_option(const JobOption& option, std::string_view value, const LevelNames* levels,
                         JobRecord& record) {
    if (option.value_is_optional && value == no_value) value = "";
    return option.field.read(value, levels, record).map_error([&](const Error& cause) {
        return Error{fmt::format("--{}: {}", option.name, cause.message)};
    });
}

}  // namespace

std::span<const JobOption> job_options() {
    return options;
}

Result<void> check_option(const JobOption& option, std::string_view value) {
    JobRecord unused;
    return read_option(option, value, nullptr, unused);
}

Result<void> read_options(const TypedOptions& typed, const LevelNames& levels, JobRecord& record) {
    for (const auto& option : options) {
        const auto found = typed.find(option.name);
        if (found == typed.end()) continue;
        if (auto done = read_option(option, found->second, &levels, record); !done) return done;
    }
    return {};
}

TypedOptions typed_options(const JobRecord& record, const LevelNames& levels) {
    TypedOptions typed;
    for (const auto& option : options) {
        if (const auto value = option.field.show(record, levels))
            typed.emplace(option.name, value->empty() ? no_value : *value);
    }
    return typed;
}

std::string update_variable(std::string_view name) {
    return "ESPALIER_UPDATE" + option_variable(name);
}

std::string option_variable(std::string_view name) {
    auto variable = fmt::format("_SLURM_SPANK_OPTION_espalier_{}", name);
    std::ranges::replace(variable, '-', '_');
    return variable;
}

}  // namespace espalier
