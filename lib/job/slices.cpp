// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/slices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "job/levels.hpp"

namespace espalier {
namespace {

constexpr std::size_t max_depth = 3;
constexpr std::size_t max_text_length = 160;
constexpr std::uint32_t max_slice_nodes = 1'000'000;

// Its level is 0 for a name that only the controller knows.
Result<Slice> parse_slice(std::string_view text, const LevelNames* names) {
    const auto colon = text.find(':');
    const auto size = text.substr(0, colon);
    const auto nodes = parse_digits<std::uint32_t>(size).value_or(0);
    if (nodes == 0 || nodes > max_slice_nodes) {
        return failure(fmt::format(
            "'{}' is no number of nodes from 1 to {}; write N[:LEVEL], as in 8 or 32:pod,8:leaf",
            printable(size), max_slice_nodes));
    }
    if (colon == text.npos) return Slice{.nodes = nodes, .level = 1};
    return parse_level(text.substr(colon + 1), names, {}).map([&](unsigned level) {
        return Slice{.nodes = nodes, .level = level};
    });
}

Result<void> check_nesting(const Slice& outer, const Slice& inner, const LevelNames& names) {
    const bool knows_levels = outer.level > 0 && inner.level > 0;
    if (outer.nodes < inner.nodes && (!knows_levels || outer.level < inner.level)) {
        return failure(
            fmt::format("slices of {} nodes cannot lie within slices of {}; write the widest first",
                        inner.nodes, outer.nodes));
    }
    if (knows_levels && outer.level <= inner.level) {
        return failure(fmt::format(
            "{} and {} do not nest, since each must lie on a higher level than the next; the "
            "nearest that do are {}",
            format_slices({outer}, names), format_slices({inner}, names),
            format_slices({{.nodes = (outer.nodes + inner.nodes - 1) / inner.nodes * inner.nodes,
                            .level = inner.level + 1},
                           inner},
                          names)));
    }
    if (outer.nodes % inner.nodes != 0) {
        return failure(fmt::format("slices of {} nodes do not fill a slice of {}; make that one {}",
                                   inner.nodes, outer.nodes,
                                   nearest_multiples(outer.nodes, inner.nodes)));
    }
    return {};
}

}  // namespace

Result<Slices> parse_slices(std::string_view text, const LevelNames* names) {
    if (text.size() > max_text_length ||
        std::ranges::count(text, ',') >= std::ptrdiff_t{max_depth}) {
        return failure(fmt::format("that is too much; nest at most {} slices, in {} characters",
                                   max_depth, max_text_length));
    }
    Slices slices;
    for (const auto part : split(text, ',')) {
        const auto slice = parse_slice(part, names);
        if (!slice) return tl::unexpected(slice.error());
        if (!slices.empty()) {
            const auto nests = check_nesting(slices.back(), *slice, names ? *names : LevelNames{});
            if (!nests) return tl::unexpected(nests.error());
        }
        slices.push_back(*slice);
    }
    return slices;
}

std::string format_slices(const Slices& slices, const LevelNames& names) {
    std::string text;
    for (const auto& slice : slices) {
        text += fmt::format("{}{}:{}", text.empty() ? "" : ",", slice.nodes,
                            format_level(slice.level, names));
    }
    return text;
}

std::string nearest_multiples(std::uint32_t count, std::uint32_t size) {
    const auto below = count / size * size;
    const auto above = std::uint64_t{below} + size;
    return below == 0 ? std::to_string(above) : fmt::format("{} or {}", below, above);
}

}  // namespace espalier
