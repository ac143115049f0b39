// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace espalier {

using Environment = std::map<std::string, std::string, std::less<>>;

// Linux starts no program with an entry of 128 KiB. This leaves room for the name.
inline constexpr std::size_t max_variable_length = 130'000;

struct EnvironmentEdit {
    enum class Kind {
        suggest,  // only if the variable is not set: the user's own value wins
        replace,
        cover,    // likewise, but the former value stays in ESPALIER_WAS_NAME, and comes back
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

// Takes out the variables whose names start with `prefix`, and returns them without it.
Environment take_prefixed(Environment& environment, std::string_view prefix);

using EnvironmentChange = std::function<void(Environment&)>;

// Calls `store` with each name whose value the change alters, and null for one that it removes.
void for_each_change(const char* const* entries, const EnvironmentChange& change,
                     const std::function<void(const char* name, const char* value)>& store);

// Of this process, and so of what it submits or starts.
void change_own_environment(const EnvironmentChange& change);

// Also leaves a trace of each change in the environment itself, for undo_edits.
void apply_edits(const EnvironmentEdits& edits, Environment& environment);

bool was_edited(const Environment& environment, std::string_view name);

// Whether the variable still has the value that apply_edits gave it.
bool has_edited_value(const Environment& environment, std::string_view name);

// Removes what apply_edits put in, and keeps what the user has changed since.
void undo_edits(Environment& environment);

}  // namespace espalier
