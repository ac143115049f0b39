// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/environment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier {
namespace {

// Not SLURM_*: --export=NONE must drop the notes along with the changes.
constexpr std::string_view set_note = "ESPALIER_SET_";
constexpr std::string_view added_note = "ESPALIER_ADDED_";

// What shells search when PATH is not set.
constexpr std::string_view default_path = "/usr/local/bin:/usr/bin:/bin";

std::string note_for(std::string_view note, std::string_view name) {
    return fmt::format("{}{}", note, name);
}

// An empty entry would mean the working directory.
void put_first(std::string& list, const std::string& folders) {
    list = list.empty() ? folders : folders + ':' + list;
}

void take_out(Environment& environment, const std::string& name, std::string_view added) {
    const auto found = environment.find(name);
    if (found == environment.end()) return;
    auto folders = split(found->second, ':');
    for (const auto folder : split(added, ':')) {
        if (const auto at = std::ranges::find(folders, folder); at != folders.end()) {
            folders.erase(at);
        }
    }
    if (folders.empty()) {
        environment.erase(found);
    } else {
        found->second = fmt::format("{}", fmt::join(folders, ":"));
    }
}

// Removes the notes of one kind, and returns them by the name of the variable that they are about.
Environment take_notes(Environment& environment, std::string_view note) {
    Environment notes;
    for (auto at = environment.lower_bound(note);
         at != environment.end() && at->first.starts_with(note); at = environment.erase(at)) {
        notes.emplace(at->first.substr(note.size()), at->second);
    }
    return notes;
}

}  // namespace

Environment read_environment(const char* const* entries) {
    Environment environment;
    for (; entries != nullptr && *entries != nullptr; ++entries) {
        const std::string_view entry(*entries);
        const auto equals = entry.find('=');
        if (equals != entry.npos) {
            environment.emplace(entry.substr(0, equals), entry.substr(equals + 1));
        }
    }
    return environment;
}

std::optional<std::string> value_in(const Environment& environment, std::string_view name) {
    const auto found = environment.find(name);
    return found == environment.end() ? std::nullopt : std::optional(found->second);
}

void apply_edits(const EnvironmentEdits& edits, Environment& environment) {
    for (const auto& [kind, name, value] : edits) {
        if (kind == EnvironmentEdit::Kind::prepend) {
            if (name == "PATH") environment.emplace(name, default_path);
            put_first(environment[name], value);
            put_first(environment[note_for(added_note, name)], value);
        } else if (kind == EnvironmentEdit::Kind::replace || !environment.contains(name)) {
            environment[name] = environment[note_for(set_note, name)] = value;
        }
    }
}

bool was_edited(const Environment& environment, std::string_view name) {
    return environment.contains(note_for(set_note, name)) ||
           environment.contains(note_for(added_note, name));
}

void undo_edits(Environment& environment) {
    for (const auto& [name, value] : take_notes(environment, set_note)) {
        if (value_in(environment, name) == value) environment.erase(name);
    }
    for (const auto& [name, added] : take_notes(environment, added_note)) {
        take_out(environment, name, added);
    }
}

}  // namespace espalier
