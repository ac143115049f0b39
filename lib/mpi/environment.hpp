// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace espalier {

using Environment = std::map<std::string, std::string, std::less<>>;

struct EnvironmentEdit {
    enum class Kind {
        suggest,  // only if the variable is not set: the user's own value wins
        replace,
        prepend,  // to a list of folders
    };

    Kind kind;
    std::string name;
    std::string value;

    bool operator==(const EnvironmentEdit&) const = default;
};

using EnvironmentEdits = std::vector<EnvironmentEdit>;

// From a null-terminated array of NAME=VALUE.
Environment read_environment(const char* const* entries);

std::optional<std::string> value_in(const Environment& environment, std::string_view name);

// Also leaves a trace of each change in the environment itself, for undo_edits.
void apply_edits(const EnvironmentEdits& edits, Environment& environment);

bool was_edited(const Environment& environment, std::string_view name);

// Removes what apply_edits put in, and keeps what the user has changed since.
void undo_edits(Environment& environment);

}  // namespace espalier
