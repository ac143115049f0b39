// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/placement_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"

namespace espalier {
namespace {

constexpr std::size_t max_pool_name_length = 64;

bool made_of(std::string_view text, std::string_view marks) {
    return std::ranges::all_of(lowercase(text), [&](char c) {
        return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || marks.find(c) != marks.npos;
    });
}

}  // namespace

Result<WholeNodes> parse_whole_nodes(std::string_view text) {
    WholeNodes whole;
    if (text.empty()) return whole;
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

Result<std::string> parse_among(std::string_view text) {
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
    return std::string(text);
}

Result<RankOrder> parse_rank_order(std::string_view text) {
    const auto word = lowercase(text);
    if (word == "tree") return RankOrder::tree;
    if (word == "slurm") return RankOrder::slurm;
    return failure(
        fmt::format("unknown order '{}'; {}", printable(text), suggest(word, {"tree", "slurm"})));
}

std::string_view format_rank_order(RankOrder order) {
    return order == RankOrder::tree ? "tree" : "slurm";
}

Result<bool> parse_flag(std::string_view text) {
    if (text.empty()) return true;
    return failure(fmt::format("it takes no value; leave '{}' out", printable(text)));
}

}  // namespace espalier
