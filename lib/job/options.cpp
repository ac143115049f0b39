// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "job/memory_options.hpp"
#include "job/mpi_options.hpp"
#include "job/span.hpp"

namespace espalier {
namespace {

constexpr std::size_t max_pool_name_length = 64;

bool made_of(std::string_view text, std::string_view marks) {
    return std::ranges::all_of(lowercase(text), [&](char c) {
        return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || marks.find(c) != marks.npos;
    });
}

template <auto parse>
Result<void> check_with(std::string_view text) {
    return parse(text).map([](const auto&) {});
}

constexpr std::array options{
    JobOptionSpec{"span", "LEVEL[@WAIT]",
                  "wait for nodes under one switch of LEVEL: leaf, a number, one of the site's "
                  "level names, best or none; after WAIT (written like --time) take the best "
                  "there is",
                  false, check_span_syntax},
    JobOptionSpec{"core-pool", "NAME", "run on the cores that the site has set aside as pool NAME",
                  false, check_with<parse_pool_name>},
    JobOptionSpec{"whole-nodes", "fill,strict",
                  "unshared nodes with all their memory and the least waste; fill: start one task "
                  "for each core obtained; strict: only nodes that no core pool shares",
                  true, check_with<parse_whole_nodes>},
    JobOptionSpec{"among", "LIST",
                  "choose only among these nodes: a hostlist, or names and * patterns joined by |",
                  false, check_among_syntax},
};

}  // namespace

std::span<const JobOptionSpec> job_options() {
    static const auto all = [] {
        std::vector<JobOptionSpec> joined(options.begin(), options.end());
        for (const auto more : {memory_job_options(), mpi_job_options()}) {
            joined.insert(joined.end(), more.begin(), more.end());
        }
        return joined;
    }();
    return all;
}

std::string update_variable(std::string_view name) {
    return "ESPALIER_UPDATE" + option_variable(name);
}

std::string option_variable(std::string_view name) {
    auto variable = fmt::format("_SLURM_SPANK_OPTION_espalier_{}", name);
    std::ranges::replace(variable, '-', '_');
    return variable;
}

Result<WholeNodes> parse_whole_nodes(std::string_view text) {
    WholeNodes whole;
    if (text.empty() || text == no_value) return whole;
    for (const auto written : split(text, ',')) {
        const auto word = lowercase(written);
        if (word != "fill" && word != "strict") {
            return failure(fmt::format("unknown value '{}'; {}, or both joined by a comma",
                                       printable(written), suggest(word, {"fill", "strict"})));
        }
        (word == "fill" ? whole.fill : whole.strict) = true;
    }
    return whole;
}

std::string format_whole_nodes(const WholeNodes& whole) {
    if (whole.fill) return whole.strict ? "fill,strict" : "fill";
    return whole.strict ? "strict" : "";
}

Result<std::string> parse_pool_name(std::string_view text) {
    if (text.empty() || text.size() > max_pool_name_length || !made_of(text, "-_.")) {
        return failure(fmt::format(
            "'{}' cannot name a pool; use letters, digits, '-', '_' and '.', {} at most",
            printable(text), max_pool_name_length));
    }
    return lowercase(text);
}

Result<void> check_among_syntax(std::string_view text) {
    if (text.size() > max_among_length) {
        return failure(fmt::format("the list is longer than {} characters; use ranges or patterns",
                                   max_among_length));
    }
    if (!made_of(text, "-_.,[]*|") || std::ranges::count(split(text, '|'), "") > 0) {
        return failure(fmt::format(
            "'{}' is not a list of nodes; write a hostlist (n[1-4],n7), or names and * patterns "
            "joined by | (n1|gpu*)",
            printable(text)));
    }
    return {};
}

}  // namespace espalier
