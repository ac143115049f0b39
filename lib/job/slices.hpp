// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/span.hpp"
#include "topology/slice.hpp"

namespace espalier {

// Reads N[:LEVEL][,N[:LEVEL]]... `names` is null on a host that may not have the policy: any
// well-formed name passes there, and only the sizes of the result count.
Result<Slices> parse_slices(std::string_view text, const LevelNames* names);

// The inverse, with each level by name where it has one: "32:pod,8:leaf".
std::string format_slices(const Slices& slices, const LevelNames& names);

// "24 or 32" for a count of 30 and a size of 8.
std::string nearest_multiples(std::uint32_t count, std::uint32_t size);

}  // namespace espalier
