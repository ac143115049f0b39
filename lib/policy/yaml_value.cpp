// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/yaml_value.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"

namespace espalier::yaml {
namespace {

std::string describe(const Node& node) {
    switch (node.kind) {
        case Node::Kind::scalar:
            return fmt::format("the text '{}'", printable(node.text));
        case Node::Kind::list:
            return "a list";
        case Node::Kind::map:
            return "a section";
        case Node::Kind::empty:
            break;
    }
    return "empty";
}

}  // namespace

Result<void> Value::read_section(const std::vector<Key>& keys) const {
    const auto given = entries();
    if (!given) return tl::unexpected(given.error());

    std::vector<std::string> names;
    names.reserve(keys.size());
    for (const auto& key : keys) names.push_back(key.name);

    std::vector<const Value*> values(keys.size());
    Result<void> outcome;
    for (const auto& entry : *given) {
        const auto known = std::ranges::find(names, lowercase(entry.key_));
        if (known == names.end()) {
            const auto where = key_.empty() ? "" : fmt::format(" under '{}'", printable(key_));
            gather(outcome, entry.error(fmt::format("unknown key '{}'{}; {}", printable(entry.key_),
                                                    where, suggest(entry.key_, names))));
        } else if (auto& value = values[known - names.begin()]; value != nullptr) {
            gather(outcome, entry.repeats(value->line_));
        } else {
            value = &entry;
        }
    }
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (values[i] != nullptr) gather(outcome, keys[i].read(*values[i]));
    }
    return outcome;
}

Result<std::vector<Value>> Value::entries() const {
    if (node_->kind != Node::Kind::map && node_->kind != Node::Kind::empty) {
        return wrong_type("write 'key: value' lines, with a space after each colon");
    }
    std::vector<Value> entries;
    for (std::size_t i = 0; i + 1 < node_->children.size(); i += 2) {
        const Node& key = *node_->children[i];
        if (key.kind != Node::Kind::scalar) {
            return tl::unexpected(
                error_at(file_, key.line,
                         fmt::format("a key is {}; put one name before the colon", describe(key))));
        }
        // The key's line, because yaml-cpp places an empty value at whatever follows it.
        entries.push_back({*node_->children[i + 1], file_, key.text, key.line});
    }
    return entries;
}

Result<std::vector<Value>> Value::items() const {
    if (node_->kind != Node::Kind::list && node_->kind != Node::Kind::empty) {
        return wrong_type("write a list, as in [a, b]");
    }
    std::vector<Value> items;
    for (const auto& item : node_->children) {
        if (item->kind == Node::Kind::empty) {
            return error(fmt::format("'{}' has an empty item; remove it", printable(key_)));
        }
        items.push_back({*item, file_, key_, item->line});
    }
    return items;
}

Result<std::vector<Value>> Value::one_or_more() const {
    if (node_->kind != Node::Kind::list) return std::vector{*this};
    if (node_->children.empty()) {
        return error(
            fmt::format("'{}' is an empty list; fill it, or remove the key", printable(key_)));
    }
    return items();
}

Result<std::vector<Value>> Value::sections() const {
    if (node_->kind == Node::Kind::scalar)
        return wrong_type("start each entry on a line of its own, as '- key: value'");
    if (node_->kind == Node::Kind::map && !node_->children.empty()) return std::vector{*this};
    return node_->kind == Node::Kind::map ? std::vector<Value>{} : items();
}

Result<std::vector<std::string>> Value::names() const {
    const auto values = one_or_more();
    if (!values) return tl::unexpected(values.error());
    std::vector<std::string> names;
    for (const auto& value : *values) {
        const auto written = value.text();
        if (!written) return tl::unexpected(written.error());
        for (auto name : split(*written, ',')) {
            name.remove_prefix(std::min(name.find_first_not_of(' '), name.size()));
            name = name.substr(0, name.find_last_not_of(' ') + 1);
            if (name.empty() || name.find(' ') != name.npos || printable_path(name) != name) {
                return value.error(
                    fmt::format("{}: '{}' is not a list of names; write it as [a, b]",
                                printable(key_), printable(*written)));
            }
            names.emplace_back(name);
        }
    }
    return names;
}

Result<std::string> Value::text() const {
    if (node_->kind == Node::Kind::empty) return wrong_type("give it a value, or remove the key");
    if (node_->kind != Node::Kind::scalar) return wrong_type("write a single value here");
    return node_->text;
}

Result<bool> Value::boolean() const {
    return one_of<bool>({{"true", true},
                         {"false", false},
                         {"yes", true},
                         {"no", false},
                         {"on", true},
                         {"off", false}});
}

Result<std::size_t> Value::index_among(const std::vector<std::string>& words) const {
    if (node_->kind != Node::Kind::scalar) return wrong_type("use " + list_choices(words));
    const auto found = std::ranges::find(words, lowercase(node_->text));
    if (found == words.end()) {
        return error(fmt::format("{}: unknown value '{}'; {}", printable(key_),
                                 printable(node_->text), suggest(node_->text, words)));
    }
    return static_cast<std::size_t>(found - words.begin());
}

tl::unexpected<Error> Value::error(std::string_view message) const {
    return error_on(line_, message);
}

tl::unexpected<Error> Value::error_on(int line, std::string_view message) const {
    return tl::unexpected(error_at(file_, line, message));
}

tl::unexpected<Error> Value::repeats(int first_line) const {
    return error(fmt::format("'{}' is already set on line {}; keep one of the two", printable(key_),
                             first_line));
}

tl::unexpected<Error> Value::wrong_type(std::string_view remedy) const {
    const auto subject = key_.empty() ? "the file" : fmt::format("'{}'", printable(key_));
    return error(fmt::format("{} is {}; {}", subject, describe(*node_), remedy));
}

}  // namespace espalier::yaml
