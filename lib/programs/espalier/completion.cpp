// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/completion.hpp"

#include <algorithm>

namespace espalier::cli {
namespace {

const Option* option_named(const Command& command, const std::string& word) {
    const auto found = std::ranges::find_if(command.options, [&](const Option& option) {
        return word == "--" + option.name || word == std::string{'-', option.letter};
    });
    return found != command.options.end() ? &*found : nullptr;
}

Completion among(std::vector<std::string> words, const std::string& start) {
    std::erase_if(words, [&](const std::string& word) { return !word.starts_with(start); });
    return {"words", std::move(words)};
}

}  // namespace

Completion complete(const Command& program, std::span<const std::string> typed) {
    if (typed.empty()) return {"words"};
    const Command* command = &program;
    const Option* awaiting = nullptr;  // the option whose value comes next
    std::size_t positionals = 0;
    for (std::size_t at = 0; at + 1 < typed.size(); ++at) {
        const auto& word = typed[at];
        const auto inner = std::ranges::find(command->subcommands, word, &Command::name);
        if (word == "=") continue;
        if (awaiting != nullptr) {
            awaiting = nullptr;
        } else if (const auto* option = option_named(*command, word)) {
            const bool takes =
                option->value_is_optional ? typed[at + 1] == "=" : !option->value.empty();
            if (takes) awaiting = option;
        } else if (inner != command->subcommands.end()) {
            command = &*inner;
        } else if (!word.starts_with('-')) {
            ++positionals;
        }
    }

    const auto start = typed.back() == "=" ? "" : typed.back();
    if (awaiting != nullptr) {
        if (awaiting->value == "FILE") return {"files"};
        return awaiting->value == "DIR" ? Completion{"folders"} : among(awaiting->choices, start);
    }
    std::vector<std::string> words;
    if (!start.starts_with('-')) {
        if (positionals < command->positionals.size()) {
            return {command->positionals[positionals].name == "FILE" ? "files" : "words"};
        }
        for (const auto& each : command->subcommands) words.push_back(each.name);
        if (!words.empty()) return among(words, start);
    }
    for (const auto& option : command->options) {
        if (option.is_listed) words.push_back("--" + option.name);
    }
    words.emplace_back("--help");
    if (command == &program) words.emplace_back("--version");
    return among(words, start);
}

}  // namespace espalier::cli
