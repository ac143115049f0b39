// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <string>

#include "base/error.hpp"

namespace espalier::rsh {

// What a command line of ssh or rsh asks for.
struct SshCall {
    std::string host = {};
    std::string user = {};     // empty: the caller
    std::string command = {};  // for a shell
    bool no_input = false;     // -n
    bool background = false;   // -f
    bool subsystem = false;    // -s

    bool operator==(const SshCall&) const = default;
};

// `arguments` follow the program's name. Fails, with the reason, for all that a step cannot do.
Result<SshCall> parse_ssh_call(std::span<const std::string> arguments);

}  // namespace espalier::rsh
