// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/markup.hpp"

#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "base/text.hpp"

namespace espalier::cli {

// printable() leaves only what XML allows.
std::string xml(std::string_view text, std::size_t length) {
    std::string safe;
    for (const char c : printable(text, length)) {
        const bool special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
        safe += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
    }
    return safe;
}

Result<void> write_markup(const std::string& path, const std::string& markup) {
    std::ofstream file(path == "-" ? "/dev/stdout" : path);
    if (file << markup << std::flush) return {};
    return failure(
        fmt::format("{}: cannot write it ({}); check its folder", path, std::strerror(errno)));
}

}  // namespace espalier::cli
