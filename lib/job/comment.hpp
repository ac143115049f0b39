// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>

#include "job/options.hpp"
#include "topology/fabric.hpp"

// The texts of a job's SystemComment. Scripts read them, so their form is fixed.

namespace espalier {

// "level 1 (leaf)", or "level 2" where the level has no name.
std::string describe_level(unsigned level, const LevelNames& names);

// "level 1 (leaf A), 1 leaf, 4 nodes"
std::string describe(const Footprint& footprint, const Fabric& fabric, const LevelNames& names);

// Espalier's line of a comment: "espalier: STATE; OPTIONS".
struct Comment {
    std::string state = {};
    TypedOptions options = {};  // with the span that is in force, even a default one
    bool exclusive = false;     // the job asked for that, though Slurm has it as a shared one

    bool operator==(const Comment&) const = default;
};

// With no state yet.
Comment comment_for(const JobRecord& in_force, const LevelNames& names);

// "--span=leaf --mem-report"
std::string describe_options(const Comment& comment);

// Empty if there is no state.
std::string write_comment(const Comment& comment);

// From a whole SystemComment; empty unless Espalier began it.
Comment read_comment(std::string_view text);

// Where the nodes are on no switch, it only counts them.
std::string placed_state(const std::optional<Footprint>& footprint, std::size_t nodes,
                         std::string_view pool, const Fabric& fabric, const LevelNames& names);

struct Waiting {
    std::optional<unsigned> level;      // unset until `best` has been worked out
    std::optional<unsigned> level_now;  // set if only the span or the slices hold the job back
    std::optional<std::time_t> until;
    Slices slices = {};  // if any, it is they that hold the job back, and `level` is not told
};

std::string waiting_state(const Waiting& waiting, const LevelNames& names);
inline constexpr std::string_view lapsed_state = "waiting for any nodes, the span has lapsed";
inline constexpr std::string_view queued_state = "queued";

// For a job that cannot start until the policy, the cluster or the job is changed.
std::string unfit_state(std::string_view cause);
bool is_unfit_state(std::string_view state);

// Unfit ones included.
bool is_waiting_state(std::string_view state);

// What keeps a job waiting that could start now but for its --span or --slice. For a job with
// both, the one that its state names.
enum class Holdup { span, slice };
std::optional<Holdup> sole_holdup(const Comment& comment);

// What `comment` becomes if Espalier now has `own` to say, which may be nothing. It writes only
// over nothing or over its own line; Slurm's other plugins add theirs below.
std::string rewrite_comment(std::string_view comment, std::string_view own);

}  // namespace espalier
