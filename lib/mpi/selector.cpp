// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/selector.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "mpi/stacks.hpp"

namespace espalier {
namespace {

constexpr std::size_t max_bytes = std::size_t{64} << 10;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

std::string_view name_on(std::string_view line) {
    // Quotes, as `echo` leaves them in some shells; and the end-of-file mark of DOS.
    constexpr std::string_view padding = " \t\"'\x1a";
    line = line.substr(0, line.find('#'));
    const auto first = line.find_first_not_of(padding);
    if (first == line.npos) return {};
    return line.substr(first, line.find_last_not_of(padding) - first + 1);
}

}  // namespace

Result<std::optional<std::string>> parse_selector(std::string_view text, std::string_view file) {
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    std::optional<std::string> chosen;
    int number = 0;
    const auto fault = [&](std::string_view cause) {
        return failure(fmt::format("{}:{}: {}", printable_path(file), number, cause));
    };
    for (const auto line : split(text, '\n')) {
        ++number;
        if (line.find('\0') != line.npos) return fault("not plain text; save the file as UTF-8");
        for (const auto part : split(line, '\r')) {
            if (name_on(part).empty()) continue;
            const auto name = parse_stack_name(name_on(part));
            if (!name) return fault(name.error().message);
            if (chosen && *chosen != *name) {
                return fault(fmt::format("it names both {} and {}; keep one", *chosen, *name));
            }
            chosen = *name;
        }
    }
    return chosen;
}

Result<std::optional<std::string>> read_selector(const std::filesystem::path& file) {
    const auto read = read_file(file, max_bytes + 1);
    if (!read) return tl::unexpected(read.error());
    const auto text = read->value_or("");
    if (text.size() > max_bytes) {
        return failure(fmt::format("{}: larger than {} KiB; it should hold one name",
                                   printable_path(file.native()), max_bytes >> 10));
    }
    return parse_selector(text, file.native());
}

}  // namespace espalier
