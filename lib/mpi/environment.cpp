// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/environment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier {
namespace {

// Each change leaves a trace in a variable of its own, by which it can be undone. These are not
// named SLURM_*, since --export=NONE must drop the traces along with the changes.
constexpr std::string_view set_trace = "ESPALIER_SET_";
constexpr std::string_view added_trace = "ESPALIER_ADDED_";

// What shells search when PATH is not set.
constexpr std::string_view default_path = "/usr/local/bin:/usr/bin:/bin";

std::string trace_for(std::string_view trace, std::string_view name) {
    return fmt::format("{}{}", trace, name);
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

// Removes the traces of one kind, and returns them by the name of the variable that they are about.
Environment take_traces(Environment& environment, std::string_view trace) {
    Environment traces;
    for (auto at = environment.lower_bound(trace);
         at != environment.end() && at->first.starts_with(trace); at = environment.erase(at)) {
        traces.emplace(at->first.substr(trace.size()), at->second);
    }
    return traces;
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
            put_first(environment[trace_for(added_trace, name)], value);
        } else if (kind == EnvironmentEdit::Kind::replace || !environment.contains(name)) {
            environment[name] = environment[trace_for(set_trace, name)] = value;
        }
    }
}

bool was_edited(const Environment& environment, std::string_view name) {
    return environment.contains(trace_for(set_trace, name)) ||
           environment.contains(trace_for(added_trace, name));
}

void undo_edits(Environment& environment) {
    for (const auto& [name, value] : take_traces(environment, set_trace)) {
        if (value_in(environment, name) == value) environment.erase(name);
    }
    for (const auto& [name, added] : take_traces(environment, added_trace)) {
        take_out(environment, name, added);
    }
}

}  // namespace espalier
