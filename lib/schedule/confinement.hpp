// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>

#include "policy/policy.hpp"
#include "topology/fabric.hpp"
#include "topology/request.hpp"

// Whether a span, or a fabric in several parts, leaves a job room on an idle cluster, and the words
// if it does not.

namespace espalier {

// Each fails if the fabric lacks the level. The remedy names the option's `other_words` too.
Result<void> check_level(unsigned level, const Fabric& fabric, const LevelNames& names,
                         std::string_view option,
                         std::initializer_list<std::string_view> other_words);
Result<void> check_span_level(const Span& span, const Fabric& fabric, const LevelNames& names);

// What a job must be able to fit into, on an idle cluster, to be accepted.
struct Confinement {
    enum class By { nothing, fabric, own_span, default_span };

    By by = By::nothing;
    Span span;
};

Confinement confinement_of(const std::optional<Span>& asked, const PlacementRules& rules,
                           bool layout_is_dictated);

// False if the confinement cannot rule out a job that the nodes could hold, which saves the check.
bool may_exclude(const Confinement& confinement, const Fabric& fabric);

Result<void> check_confinement(const Confinement& confinement, const Fabric& fabric,
                               std::span<const Candidate> idle_nodes, const Request& request,
                               const LevelNames& names);

}  // namespace espalier
