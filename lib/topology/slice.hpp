// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <vector>

namespace espalier {

// A job's nodes come in groups of this many, each within one switch of the level.
struct Slice {
    std::uint32_t nodes = 1;
    unsigned level = 1;  // a leaf is 1

    bool operator==(const Slice&) const = default;
};

// Widest first. Each lies on a lower level than the one before, and its size divides that one's.
using Slices = std::vector<Slice>;

}  // namespace espalier
