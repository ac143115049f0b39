// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/hostlist.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <slurm/slurm.h>

#include <cstring>
#include <memory>

#include "base/text.hpp"

namespace espalier::cli {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::uint64_t slurms_longest_range = 65536;

auto create(const char* text) {
    auto* list = slurm_hostlist_create(text);
    return std::unique_ptr<std::remove_pointer_t<decltype(list)>,
                           decltype(&slurm_hostlist_destroy)>(list, slurm_hostlist_destroy);
}

// The parts between commas and blanks that are outside brackets.
Result<std::vector<std::string_view>> terms_of(std::string_view hostlist) {
    std::vector<std::string_view> terms;
    std::size_t start = 0;
    bool inside = false;
    for (std::size_t at = 0; at <= hostlist.size(); ++at) {
        const char c = at < hostlist.size() ? hostlist[at] : ',';
        if (inside ? c == '[' || at == hostlist.size() : c == ']') {
            return failure(
                fmt::format("'{}' has an unmatched bracket, so Slurm drops or rejects "
                            "those names; add the missing {}",
                            printable(hostlist.substr(start)), inside ? ']' : '['));
        }
        if (c == '[' || c == ']') inside = c == '[';
        if (inside || std::string_view(", \t\n").find(c) == npos) continue;
        if (at > start) terms.push_back(hostlist.substr(start, at - start));
        start = at + 1;
    }
    return terms;
}

// How many names a term stands for; any number past the limit if that is more.
Result<std::uint64_t> count_names(std::string_view term) {
    std::uint64_t names = 1;
    std::size_t length = term.size();
    for (auto open = term.find('['); open != npos; open = term.find('[', open + 1)) {
        const auto ranges = term.substr(open + 1, term.find(']', open) - open - 1);
        std::uint64_t numbers = 0;
        std::size_t width = 0;
        for (const auto range : split(ranges, ',')) {
            const auto dash = range.find('-');
            const auto low = parse_digits<std::uint64_t>(range.substr(0, dash));
            const auto high =
                dash == npos ? low : parse_digits<std::uint64_t>(range.substr(dash + 1));
            if (!low || !high || *low > *high || *high == UINT64_MAX) {
                return failure(
                    fmt::format("'{}' in '{}' is not a range; write rising numbers, "
                                "like [1-4,7]",
                                printable(range), printable(term)));
            }
            if (*high - *low >= max_hostlist_names) return max_hostlist_names + 1;
            if (*high - *low >= slurms_longest_range) {
                return failure(
                    fmt::format("the range in '{}' has more than {} names, which is Slurm's "
                                "limit; split it",
                                printable(term), slurms_longest_range));
            }
            numbers += *high - *low + 1;
            width = std::max(width, std::min(dash, range.size()));
        }
        length -= ranges.size() + 2 - width;
        names = std::min<std::uint64_t>(names * numbers, max_hostlist_names + 1);
    }
    if (length <= max_name_length) return names;
    return failure(fmt::format("'{}' is longer than {} characters; shorten it", printable(term),
                               max_name_length));
}

// libslurm takes time with the square of the number of ranges, so it is given a few at a time.
bool append_names(std::string_view term, Names& names) {
    constexpr std::size_t ranges_at_a_time = 256;
    const auto open = term.find('[');
    const auto close = term.find(']');
    const auto ranges = split(term.substr(open + 1, close - open - 1), ',');
    for (std::span rest(ranges); !rest.empty();) {
        const auto some = rest.first(std::min(rest.size(), ranges_at_a_time));
        rest = rest.subspan(some.size());
        const auto list = create(
            fmt::format("{}[{}{}", term.substr(0, open), fmt::join(some, ","), term.substr(close))
                .c_str());
        if (!list) return false;
        while (char* name = slurm_hostlist_shift(list.get())) {
            names.emplace_back(name);
            std::free(name);
        }
    }
    return true;
}

}  // namespace

Result<Names> expand_hostlist(std::string_view hostlist) {
    const auto terms = terms_of(hostlist);
    if (!terms) return tl::unexpected(terms.error());
    std::uint64_t total = 0;
    for (const auto term : *terms) {
        const auto count = count_names(term);
        if (!count) return tl::unexpected(count.error());
        total += *count;
    }
    if (total > max_hostlist_names) {
        return failure(
            fmt::format("'{}' expands to more than {} names, which is the limit; check "
                        "its ranges",
                        printable(hostlist), max_hostlist_names));
    }
    Names names;
    names.reserve(total);
    for (const auto term : *terms) {
        if (term.find('[') == npos) {
            names.emplace_back(term);
        } else if (!append_names(term, names)) {
            return failure(fmt::format(
                "this Slurm cannot expand '{}'; {}", printable(term),
                term.ends_with(']') ? "split it into smaller lists"
                                    : "end the name with the range, or write the names out"));
        }
    }
    return names;
}

std::uint64_t count_in_hostlist(std::string_view hostlist) {
    std::uint64_t total = 0;
    for (const auto term : terms_of(hostlist).value_or(std::vector<std::string_view>{}))
        total += count_names(term).value_or(0);
    return total;
}

Result<Names> ranges_in_hostlist(std::string_view hostlist) {
    const auto terms = terms_of(hostlist);
    if (!terms) return tl::unexpected(terms.error());
    Names pieces;
    for (const auto term : *terms) {
        const auto open = term.find('[');
        const auto close = term.find(']');
        // Each piece repeats the name, so one that is too long stays whole, and is refused later.
        if (open == npos || term.size() - (close - open) > max_name_length) {
            pieces.emplace_back(term);
            continue;
        }
        for (const auto range : split(term.substr(open + 1, close - open - 1), ','))
            pieces.emplace_back(term.substr(0, open + 1)).append(range).append(term.substr(close));
    }
    return pieces;
}

std::string compress_hostlist(std::span<const std::string> names) {
    const auto list = create(nullptr);
    std::size_t room = 16;
    for (const auto& name : names) {
        slurm_hostlist_push_host(list.get(), name.c_str());
        room += name.size() + 3;
    }
    std::string text(room, '\0');
    slurm_hostlist_ranged_string(list.get(), text.size(), text.data());
    text.resize(std::strlen(text.c_str()));
    return text;
}

bool in_natural_order(const std::string& left, const std::string& right) {
    return strverscmp(left.c_str(), right.c_str()) < 0;
}

}  // namespace espalier::cli
