// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

// Slurm's --constraint.

namespace espalier {

// One constraint for each choice in square brackets, of which all of a job's nodes must meet the
// same: "c&[a|b]" gives "c&a" and "c&b". Without a choice, the constraint itself.
std::vector<std::string> alternatives_in(std::string_view constraint);

// Whether a node with these features, joined by commas, meets it. As in Slurm, & and | bind equally
// and from the left. A feature with a count, as in "a*2", is not needed on every node.
bool has_features(std::string_view features, std::string_view constraint);

inline bool counts_features(std::string_view constraint) {
    return constraint.find('*') != constraint.npos;
}

}  // namespace espalier
