// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/environment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"

namespace espalier {
namespace {

// Each change leaves a trace in a variable of its own, by which it can be undone. These are not
// named SLURM_*, since --export=NONE must drop the traces along with the changes.
constexpr std::string_view set_trace = "ESPALIER_SET_";
constexpr std::string_view added_trace = "ESPALIER_ADDED_";
constexpr std::string_view covered_trace = "ESPALIER_WAS_";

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

// Lmod counts who has put each folder in a list, as FOLDER:COUNT;FOLDER:COUNT, and removes every
// copy of the folder when the count reaches zero. Unless it counts the stack, `module purge` takes
// the stack along with a module of the same MPI.
void count_in_lmod(Environment& environment, std::string_view list, std::string_view folders,
                   int change) {
    const auto found = environment.find(trace_for("__LMOD_REF_COUNT_", list));
    if (found == environment.end()) return;
    const auto counted = split(folders, ':');
    std::vector<std::string> entries;
    for (const auto entry : split(found->second, ';')) {
        const auto colon = entry.rfind(':');
        const auto folder = entry.substr(0, colon);
        const auto count = parse_digits<short>(entry.substr(colon + 1));
        entries.push_back(count && std::ranges::count(counted, folder) > 0
                              ? fmt::format("{}:{}", folder, std::max(*count + change, 1))
                              : std::string(entry));
    }
    found->second = fmt::format("{}", fmt::join(entries, ";"));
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

Environment take_prefixed(Environment& environment, std::string_view prefix) {
    Environment taken;
    for (auto at = environment.lower_bound(prefix);
         at != environment.end() && at->first.starts_with(prefix); at = environment.erase(at)) {
        taken.emplace(at->first.substr(prefix.size()), at->second);
    }
    return taken;
}

void for_each_change(const char* const* entries, const EnvironmentChange& change,
                     const std::function<void(const char* name, const char* value)>& store) {
    const auto before = read_environment(entries);
    auto after = before;
    change(after);
    for (const auto& entry : before) {
        if (!after.contains(entry.first)) store(entry.first.c_str(), nullptr);
    }
    for (const auto& [name, value] : after) {
        if (value_in(before, name) != value) store(name.c_str(), value.c_str());
    }
}

void change_own_environment(const EnvironmentChange& change) {
    for_each_change(environ, change, [](const char* name, const char* value) {
        value ? setenv(name, value, 1) : unsetenv(name);
    });
}

void apply_edits(const EnvironmentEdits& edits, Environment& environment) {
    for (const auto& [kind, name, value] : edits) {
        if (kind == EnvironmentEdit::Kind::prepend) {
            if (name == "PATH") environment.emplace(name, default_path);
            put_first(environment[name], value);
            put_first(environment[trace_for(added_trace, name)], value);
            count_in_lmod(environment, name, value, 1);
            continue;
        }
        const auto former = value_in(environment, name);
        if (kind == EnvironmentEdit::Kind::cover && former && former != value) {
            environment[trace_for(covered_trace, name)] = *former;
        }
        if (kind != EnvironmentEdit::Kind::suggest || !former) {
            environment[name] = environment[trace_for(set_trace, name)] = value;
        }
    }
}

bool was_edited(const Environment& environment, std::string_view name) {
    return environment.contains(trace_for(set_trace, name)) ||
           environment.contains(trace_for(added_trace, name));
}

bool has_edited_value(const Environment& environment, std::string_view name) {
    const auto value = value_in(environment, name);
    return value && value == value_in(environment, trace_for(set_trace, name));
}

void undo_edits(Environment& environment) {
    for (const auto& [name, value] : take_prefixed(environment, set_trace)) {
        if (value_in(environment, name) == value) environment.erase(name);
    }
    for (const auto& [name, added] : take_prefixed(environment, added_trace)) {
        take_out(environment, name, added);
        count_in_lmod(environment, name, added, -1);
    }
    environment.merge(take_prefixed(environment, covered_trace));
}

}  // namespace espalier
