// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text.hpp"

namespace espalier::cli {
namespace {

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace

bool colour_is_on() {
    static const bool on = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr &&
                           variable("TERM") != "dumb";
    return on;
}

std::string painted(std::string_view text, Colour colour) {
    if (!colour_is_on()) return std::string(text);
    return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

std::string escaped(std::string_view text) {
    return printable(text, text.size());
}

std::string time_text(std::time_t time) {
    std::tm local{};
    std::string text(32, '\0');
    text.resize(
        localtime_r(&time, &local) ? std::strftime(text.data(), text.size(), "%FT%T", &local) : 0);
    return text;
}

void complain(std::string_view message) {
    std::fflush(stdout);
    std::fputs(fmt::format("espalier: {}\n", escaped(message)).c_str(), stderr);
}

Status wrong_call(std::string_view message) {
    complain(message);
    return Status::wrong_call;
}

}  // namespace espalier::cli
