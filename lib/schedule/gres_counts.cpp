// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/gres_counts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier {
namespace {

// Nodes add sockets or indices in brackets, which may hold commas and colons.
std::string without_brackets(std::string_view list) {
    std::string text;
    bool inside = false;
    for (const char each : list) {
        if (each == '(') inside = true;
        if (!inside) text += each == '/' || each == '=' ? ':' : each;
        if (each == ')') inside = false;
    }
    return text;
}

std::optional<std::uint64_t> read_count(std::string_view word) {
    constexpr std::string_view suffixes = "kmgtp";
    const auto power = suffixes.find(word.back());
    if (power == suffixes.npos) return parse_digits<std::uint64_t>(word);
    const auto count = parse_digits<std::uint32_t>(word.substr(0, word.size() - 1));
    if (!count) return std::nullopt;
    const auto shift = 10 * (power + 1);
    return std::min<std::uint64_t>(*count, UINT64_MAX >> shift) << shift;
}

bool matches(const GresCount& gres, const GresCount& wanted) {
    return gres.kind == wanted.kind && (wanted.type.empty() || gres.type == wanted.type);
}

}  // namespace

std::vector<GresCount> read_gres(std::string_view list) {
    const auto text = lowercase(without_brackets(list));
    std::vector<GresCount> found;
    for (const auto entry : split(text, ',')) {
        auto parts = split(entry, ':');
        std::erase(parts, "");
        GresCount gres{.is_consumed = std::erase(parts, "no_consume") == 0};
        if (!parts.empty() && parts.front() == "gres") parts.erase(parts.begin());
        if (parts.empty()) continue;
        if (const auto count = read_count(parts.back()); count && parts.size() > 1) {
            gres.count = *count;
            parts.pop_back();
        }
        gres.kind = parts.front();
        if (parts.size() > 1) gres.type = parts[1];
        if (gres.count > 0) found.push_back(std::move(gres));
    }
    return found;
}

std::string describe(const GresCount& gres) {
    return printable(
        fmt::format("{}:{}{}{}", gres.kind, gres.type, gres.type.empty() ? "" : ":", gres.count));
}

std::uint64_t count_of(const std::vector<GresCount>& list, const GresCount& wanted) {
    std::uint64_t count = 0;
    for (const auto& gres : list) count += matches(gres, wanted) ? gres.count : 0;
    return count;
}

void take_away(std::vector<GresCount>& list, const std::vector<GresCount>& taken) {
    for (auto left : taken) {
        for (auto& gres : list) {
            const auto part = matches(gres, left) ? std::min(gres.count, left.count) : 0;
            gres.count -= part;
            left.count -= part;
        }
    }
}

std::uint64_t count_free(const std::vector<GresCount>& all, const std::vector<GresCount>& used,
                         const GresCount& wanted) {
    const auto count = count_of(all, wanted);
    const bool lasts = std::ranges::any_of(
        all, [&](const GresCount& gres) { return matches(gres, wanted) && !gres.is_consumed; });
    return lasts ? count : count - std::min(count, count_of(used, wanted));
}

}  // namespace espalier
