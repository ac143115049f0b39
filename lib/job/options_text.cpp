// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/options_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"

namespace espalier {
namespace {

Result<std::vector<std::string>> words_of(std::string_view text) {
    if (text.size() > max_options_text_length) {
        return failure(
            fmt::format("it has more than {} characters; shorten it", max_options_text_length));
    }
    std::vector<std::string> words;
    bool in_word = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        const bool was_in_word = in_word;
        in_word = std::string_view(" \t\r\n").find(c) == text.npos;
        if (!in_word) continue;
        if (!was_in_word) words.emplace_back();
        if (c != '\'' && c != '"') {
            words.back() += c;
            continue;
        }
        const auto end = text.find(c, at + 1);
        if (end == text.npos) return failure(fmt::format("a {} is not closed; add the other", c));
        words.back() += text.substr(at + 1, end - at - 1);
        at = end;
    }
    return words;
}

Result<const JobOption*> option_spelt(std::string_view word) {
    std::vector<std::string> spellings;
    for (const auto& option : job_options()) {
        if (spellings.emplace_back(fmt::format("--{}", option.name)) == word) return &option;
    }
    return failure(fmt::format("'{}' is none of Espalier's options; {}", printable(word),
                               suggest(word, spellings)));
}

Result<TypedOptions> options_in(const std::vector<std::string>& words) {
    TypedOptions typed;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const auto equals = word->find('=');
        const auto found = option_spelt(std::string_view(*word).substr(0, equals));
        if (!found) return tl::unexpected(found.error());
        const auto& option = **found;
        const bool needs_value = !option.value_is_optional && !option.argument.empty();
        std::string value = equals == word->npos ? "" : word->substr(equals + 1);
        if (needs_value && equals == word->npos) {
            if (++word == words.end())
                return failure(fmt::format("--{0} needs a value; write --{0}={1}", option.name,
                                           option.argument));
            value = *word;
        }
        if (!needs_value && value.empty()) value = no_value;
        if (const auto checked = check_option(option, value); !checked)
            return tl::unexpected(checked.error());
        typed[std::string(option.name)] = value;
    }
    return typed;
}

}  // namespace

Result<TypedOptions> parse_options_text(std::string_view text) {
    return words_of(text).and_then(options_in).map_error([](const Error& cause) {
        return Error{fmt::format("{}: {}", options_text_variable, cause.message)};
    });
}

}  // namespace espalier
