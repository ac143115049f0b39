// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace espalier::yaml {

// A YAML value with its aliases resolved. Scalars stay text: `off` and `4:00:00` mean what the
// reader of that key says, not what YAML 1.1 would make of them.
struct Node {
    enum class Kind { empty, scalar, list, map };

    Kind kind = Kind::empty;
    int line = 1;
    std::string text;
    std::vector<std::shared_ptr<const Node>> children;  // in a map, keys and values alternate
};

// Reads one document of bounded depth and size; with no content it is an empty node.
Result<std::shared_ptr<const Node>> parse(std::string_view text, std::string_view file);

// "FILE:LINE: message".
Error error_at(std::string_view file, int line, std::string_view message);

}  // namespace espalier::yaml
