// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>

#include "job/record.hpp"
#include "topology/fabric.hpp"

// The texts of a job's SystemComment. Scripts read them, so their form is fixed.

namespace espalier {

// "level 1 (leaf)", or "level 2" where the level has no name.
std::string describe_level(unsigned level, const LevelNames& names);

// "level 1 (leaf A), 1 leaf, 4 nodes"
std::string describe(const Footprint& footprint, const Fabric& fabric, const LevelNames& names);

// "--span=leaf --whole-nodes", with the span that is in force.
std::string describe_options(const JobRecord& record, const Span& span, const LevelNames& names);

// "espalier: STATE; OPTIONS"
std::string signed_comment(std::string_view state, std::string_view options);

// Where the nodes are on no switch, it only counts them.
std::string placed_state(const std::optional<Footprint>& footprint, std::size_t nodes,
                         std::string_view pool, const Fabric& fabric, const LevelNames& names);

struct Waiting {
    std::optional<unsigned> level;      // unset until `best` has been worked out
    std::optional<unsigned> level_now;  // set if only the span holds the job back
    std::optional<std::time_t> until;
};

std::string waiting_state(const Waiting& waiting, const LevelNames& names);
inline constexpr std::string_view lapsed_state = "waiting for any nodes, the span has lapsed";
inline constexpr std::string_view queued_state = "queued";

// For a job that cannot start until the policy, the cluster or the job is changed.
std::string unfit_state(std::string_view cause);
bool is_unfit_comment(std::string_view comment);

// Unfit ones included.
bool is_waiting_comment(std::string_view comment);

// What `comment` becomes if Espalier now has `own` to say, which may be nothing. It writes only
// over nothing or over its own line; Slurm's other plugins add theirs below.
std::string rewrite_comment(std::string_view comment, std::string_view own);

}  // namespace espalier
