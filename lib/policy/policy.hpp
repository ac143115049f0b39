// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "job/memory_rules.hpp"
#include "job/rank_order.hpp"
#include "job/span.hpp"
#include "mpi/rules.hpp"
#include "reserve/exclusive_rule.hpp"
#include "reserve/inventory.hpp"
#include "reserve/pool.hpp"

namespace espalier {

enum class Mode { active, observe, off };
enum class Weights { first, after_switches };

// The placement rules of one partition, with the site-wide values filled in.
struct PlacementRules {
    bool enabled = true;
    Weights weights = Weights::first;
    Span default_span;
    std::optional<std::chrono::seconds> max_wait;
    RankOrder rank_order = RankOrder::slurm;

    // The span in force for a job: its own or the default, with the wait capped.
    Span span_for(const std::optional<Span>& asked) const;

    bool operator==(const PlacementRules&) const = default;
};

// What espalier.yaml says.
struct Policy {
    Mode mode = Mode::active;
    LevelNames levels;
    PlacementRules placement;
    std::map<std::string, PlacementRules, std::less<>> placement_by_partition;
    std::vector<PoolSpec> pools;
    std::vector<ExclusiveRule> exclusive;
    MemoryRules memory;
    MpiRules mpi;
    bool accounting = false;  // keep Espalier's facts about each job in slurmdbd

    const PlacementRules& rules_for(std::string_view partition) const;

    bool operator==(const Policy&) const = default;
};

// What a policy may refer to.
struct Site {
    std::optional<std::vector<std::string>> partitions;  // unset: accept any name
    bool allow_removed_partitions = false;               // accept names that are not listed, too
    const Inventory* inventory = nullptr;  // if set, pools that do not fit it are errors
    MemorySite memory = {};
    MpiSite mpi = {};
};

inline constexpr std::size_t max_policy_bytes = std::size_t{1} << 20;

// Errors read "FILE:LINE: cause; remedy".
Result<Policy> parse_policy(std::string_view text, std::string_view file, const Site& site);

}  // namespace espalier
