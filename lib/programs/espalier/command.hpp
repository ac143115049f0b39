// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"

// Commands describe themselves in plain data. Parsing, --help and completion follow from it.

namespace espalier::cli {

enum class Status { ok = 0, failed = 1, wrong_call = 2 };

// Given twice, the last counts. Completion offers files for the value FILE, folders for DIR.
struct Option {
    std::string name;   // without dashes
    std::string value;  // what the help calls it; empty for a flag
    std::string help;
    char letter = '\0';
    bool value_is_optional = false;         // then it must be joined with `=`
    std::vector<std::string> choices = {};  // for completion only
    bool is_listed = true;                  // in the help and in completion
};

struct Positional {
    std::string name;  // in capitals
    std::string help;
    bool required = true;
};

struct Example {
    std::string line;  // after "espalier "
    std::string purpose;
};

// What was typed, by the name of the option or positional. A flag has the empty value.
struct Call {
    std::map<std::string, std::string> values;
    std::map<std::string, std::vector<std::string>> repeats = {};  // each value of an option

    bool has(const std::string& name) const { return values.contains(name); }
    std::optional<std::string> value(const std::string& name) const {
        return has(name) ? std::optional(values.at(name)) : std::nullopt;
    }
    bool json() const { return has("json"); }
};

struct Command {
    std::string name;
    std::string summary;
    std::vector<Example> examples = {};
    std::vector<Option> options = {};
    std::vector<Positional> positionals = {};
    std::vector<Command> subcommands = {};

    // An error is printed as one line, with exit status 1. Unset if there are subcommands.
    std::function<Result<Status>(const Call&)> run = {};
};

// Every report lists this among its options.
inline Option json_option() {
    return {"json", "", "Print the report as JSON"};
}

// The program itself, with all its commands.
Command espalier_command();

// Parses the command line and runs what it names.
Status run_command_line(const Command& program, int argc, char** argv);

}  // namespace espalier::cli
