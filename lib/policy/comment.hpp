// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>

#include "policy/span.hpp"
#include "topology/fabric.hpp"

// The texts of a job's SystemComment. Scripts read them, so their form is fixed.

namespace espalier {

// "level 1 (leaf)", or "level 2" where the level has no name.
std::string describe_level(unsigned level, const LevelNames& names);

// "level 1 (leaf A), 1 leaf, 4 nodes"
std::string describe(const Footprint& footprint, const Fabric& fabric, const LevelNames& names);

std::string placed_comment(const Footprint& footprint, const Fabric& fabric, const Span& span,
                           const LevelNames& names);

struct Waiting {
    std::optional<unsigned> level;      // unset until `best` has been worked out
    std::optional<unsigned> level_now;  // set if only the span holds the job back
    std::optional<std::time_t> until;
};

std::string waiting_comment(const Waiting& waiting, const Span& span, const LevelNames& names);
std::string lapsed_comment(const Span& span, const LevelNames& names);

bool is_waiting_comment(std::string_view comment);

// What `comment` becomes if Espalier now has `own` to say, which may be nothing. It writes only
// over nothing or over its own line; Slurm's other plugins add theirs below.
std::string rewrite_comment(std::string_view comment, std::string_view own);

}  // namespace espalier
