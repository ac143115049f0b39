// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "programs/espalier/completion.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

Status run(int argc, char** argv) {
    const auto program = espalier_command();
    if (argc < 2 || std::string_view(argv[1]) != "--complete") {
        return run_command_line(program, argc, argv);
    }
    const auto completion = complete(program, std::vector<std::string>(argv + 2, argv + argc));
    fmt::print("{}\n", completion.kind);
    for (const auto& word : completion.words) fmt::print("{}\n", word);
    return Status::ok;
}

}  // namespace
}  // namespace espalier::cli

int main(int argc, char** argv) {
    using namespace espalier::cli;
    try {
        const auto status = run(argc, argv);
        if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return static_cast<int>(status);
        complain(
            fmt::format("cannot write the output ({}); check where it goes", std::strerror(errno)));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "espalier: %s\n", error.what());
    }
    return static_cast<int>(Status::failed);
}
