// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/stack_section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "mpi/stack_environment.hpp"
#include "mpi/stacks.hpp"

namespace espalier {
namespace {

using yaml::store;
using yaml::Value;

// A stack travels in one variable, and Linux starts no program with one of 128 KiB.
constexpr std::size_t max_stack_bytes = std::size_t{32} << 10;

// The line on which each name or alias stands.
using NameLines = std::map<std::string, int>;

bool is_word(std::string_view text, std::string_view marks) {
    return !text.empty() && std::ranges::all_of(text, [&](unsigned char c) {
        return (c < 128 && std::isalnum(c) != 0) || marks.find(static_cast<char>(c)) != marks.npos;
    });
}

Result<std::string> parse_plain(std::string_view text) {
    if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; })) {
        return failure(
            fmt::format("'{}' has a tab or another control character; remove it", printable(text)));
    }
    return std::string(text);
}

Result<std::string> parse_prefix(std::string_view text) {
    if (!text.starts_with('/') || text.find(':') != text.npos) {
        return failure(fmt::format(
            "'{}' cannot be a prefix; give the absolute path, with no colon, of the folder that "
            "holds bin/mpirun",
            printable(text)));
    }
    return parse_plain(text).map([](const std::string& path) {
        return (std::filesystem::path(path) / "").lexically_normal().parent_path().native();
    });
}

Result<std::string> parse_constraint(std::string_view written) {
    std::string text(written);
    std::erase(text, ' ');
    const auto features = split(text, text.find('|') != text.npos ? '|' : '&');
    if (!std::ranges::all_of(features, [](auto feature) { return is_word(feature, "-_.:=+"); })) {
        return failure(
            fmt::format("'{}' is not a constraint; give features joined by & or by |, not both",
                        printable(written)));
    }
    return text;
}

Result<std::string> claim_name(const Value& place, std::string_view written, NameLines& lines) {
    auto name = parse_stack_name(written);
    if (!name) return place.error(name.error().message);
    if (*name == no_stack) return place.error("'none' means no stack; choose another name");
    if (const auto [first, is_new] = lines.emplace(*name, place.line()); !is_new) {
        return place.error(
            fmt::format("'{}' already names a stack on line {}; rename one", *name, first->second));
    }
    return name;
}

Result<void> read_aliases(const Value& list, NameLines& lines, MpiStack& stack) {
    const auto items = list.items();
    if (!items) return tl::unexpected(items.error());
    for (const auto& item : *items) {
        auto done = store(stack.aliases.emplace_back(), item.text().and_then([&](auto&& alias) {
            return claim_name(item, alias, lines);
        }));
        if (!done) return done;
    }
    return {};
}

Result<void> read_env(const Value& section, MpiStack& stack) {
    const auto entries = section.entries();
    if (!entries) return tl::unexpected(entries.error());
    NameLines lines;
    for (const auto& entry : *entries) {
        const auto& name = entry.key();
        if (!is_word(name, "_") || is_digits(name.substr(0, 1))) {
            return entry.error(fmt::format(
                "'{}' cannot name a variable; use letters, digits and '_'", printable(name)));
        }
        if (name == "SLURM_MPI_TYPE") return entry.error("set SLURM_MPI_TYPE with the key pmi");
        if (const auto [first, is_new] = lines.emplace(name, entry.line()); !is_new) {
            return entry.repeats(first->second);
        }
        if (auto done = store(stack.env[name], entry.parsed(parse_plain)); !done) return done;
    }
    return {};
}

Result<void> read_pmi(const Value& value, MpiStack& stack) {
    std::vector<std::pair<std::string, std::string>> types;
    for (const auto* type :
         {"pmix", "pmi2", "none", "pmix_v2", "pmix_v3", "pmix_v4", "pmix_v5", "cray_shasta"}) {
        types.emplace_back(type, type);
    }
    return store(stack.pmi, value.one_of(types));
}

Result<void> read_stack(const Value& entry, NameLines& lines, MpiStack& stack) {
    if (auto done = store(stack.name, claim_name(entry, entry.key(), lines)); !done) return done;
    const auto read_kind = [&](const Value& value) {
        auto done = store(stack.kind, value.one_of<MpiKind>({{"openmpi", MpiKind::openmpi},
                                                             {"mpich", MpiKind::mpich},
                                                             {"intel", MpiKind::intel}}));
        stack.pmi = usual_pmi(stack.kind);
        return done;
    };
    bool has_kind = false;
    auto done = entry.read_section({
        {"kind",
         [&](const Value& value) { return read_kind(value).map([&] { has_kind = true; }); }},
        {"prefix",
         [&](const Value& value) { return store(stack.prefix, value.parsed(parse_prefix)); }},
        {"constraint",
         [&](const Value& value) {
             return store(stack.constraint, value.parsed(parse_constraint));
         }},
        {"aliases", [&](const Value& value) { return read_aliases(value, lines, stack); }},
        {"pmi", [&](const Value& value) { return read_pmi(value, stack); }},
        {"env", [&](const Value& value) { return read_env(value, stack); }},
    });
    if (!done) return done;
    if (!has_kind) {
        return entry.error(
            fmt::format("{} has no kind; add kind: openmpi, mpich or intel", stack.name));
    }
    if (stack.prefix.empty()) {
        return entry.error(fmt::format(
            "{} has no prefix; add prefix: and the folder that holds bin/mpirun", stack.name));
    }
    if (encode_stack({.stack = stack}).size() > max_stack_bytes) {
        return entry.error(fmt::format("{} is larger than {} KiB; shorten its env", stack.name,
                                       max_stack_bytes >> 10));
    }
    return {};
}

}  // namespace

Result<std::vector<MpiStack>> read_stacks(const Value& section) {
    const auto entries = section.entries();
    if (!entries) return tl::unexpected(entries.error());
    std::vector<MpiStack> stacks;
    NameLines lines;
    for (const auto& entry : *entries) {
        if (auto done = read_stack(entry, lines, stacks.emplace_back()); !done) {
            return tl::unexpected(done.error());
        }
    }
    return stacks;
}

}  // namespace espalier
