// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/memory_size.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier {

Result<std::uint64_t> parse_memory_mb(std::string_view text) {
    constexpr std::uint64_t max_kb = std::uint64_t{1} << 40;
    constexpr std::string_view units = "kmgt";

    const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
    auto suffix = lowercase(text.substr(digits.size()));
    if (suffix.starts_with(' ')) suffix.erase(0, 1);
    if (suffix.empty()) suffix.push_back('m');
    const auto unit = units.find(suffix.front());
    const auto rest = suffix.substr(1);
    if (digits.empty() || unit == units.npos || !(rest.empty() || rest == "b" || rest == "ib")) {
        return failure(fmt::format(
            "'{}' is not a size; write a whole number with K, M, G or T, as in 1536M or 2G",
            printable(text)));
    }
    const auto shift = 10 * unit;
    const auto number = parse_digits<std::uint64_t>(digits);
    if (!number || *number > max_kb >> shift) {
        return failure(
            fmt::format("'{}' is more than {}T; check the unit, which is M if none is given",
                        printable(text), max_kb >> 30));
    }
    return ((*number << shift) + 1023) / 1024;
}

}  // namespace espalier
