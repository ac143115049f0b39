// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>

#include "programs/espalier/command.hpp"

namespace espalier::cli {

struct Completion {
    std::string kind;  // "words", "files" or "folders"
    std::vector<std::string> words = {};
};

// What may stand for the last of `typed`: the words after the program's name, as bash splits them.
Completion complete(const Command& program, std::span<const std::string> typed);

}  // namespace espalier::cli
