// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "policy/yaml_tree.hpp"

namespace espalier::yaml {

class Value;

// A key that a section may have, and what to do with its value.
struct Key {
    std::string name;
    std::function<Result<void>(const Value&)> read;
};

// A node as a schema sees it: asked for by type, with errors that name the key and its line.
// It refers to the tree and the file name, which must outlive it.
class Value {
public:
    Value(const Node& root, std::string_view file) : Value(root, file, "", root.line) {}

    // The key under which it stands, as written.
    const std::string& key() const { return key_; }
    int line() const { return line_; }

    // Reads the keys in the order of `keys`, whatever their order and letter case in the file.
    // Any other key, or one given twice, is an error.
    Result<void> read_section(const std::vector<Key>& keys) const;

    // A section whose keys are the site's own words. Repeats are the caller's to find.
    Result<std::vector<Value>> entries() const;
    Result<std::vector<Value>> items() const;

    // A list of names, never empty. `a` and `a,b`, as slurm.conf has them, count as lists too.
    Result<std::vector<std::string>> names() const;
    // The items of a list, or else this value alone.
    Result<std::vector<Value>> one_or_more() const;
    // The items of a list of sections, which may be empty. A single one may lack its dash.
    Result<std::vector<Value>> sections() const;

    Result<std::string> text() const;
    Result<bool> boolean() const;

    template <typename T>
    Result<T> one_of(const std::vector<std::pair<std::string, T>>& meanings) const {
        std::vector<std::string> words;
        words.reserve(meanings.size());
        for (const auto& meaning : meanings) words.push_back(meaning.first);
        return index_among(words).map([&](std::size_t index) { return meanings[index].second; });
    }

    // What `parse` makes of the text, with this value's place added to its error.
    template <typename Parse>
    auto parsed(Parse parse) const {
        return text().and_then([&](const std::string& written) {
            return parse(written).map_error(
                [&](const Error& cause) { return error(key_ + ": " + cause.message).value(); });
        });
    }

    tl::unexpected<Error> error(std::string_view message) const;
    tl::unexpected<Error> error_on(int line, std::string_view message) const;
    tl::unexpected<Error> repeats(int first_line) const;

private:
    Value(const Node& node, std::string_view file, std::string key, int line)
        : node_(&node), file_(file), key_(std::move(key)), line_(line) {}

    Result<std::size_t> index_among(const std::vector<std::string>& words) const;
    tl::unexpected<Error> wrong_type(std::string_view remedy) const;

    const Node* node_;
    std::string_view file_;
    std::string key_;
    int line_;
};

// Keeps a value that was read, or passes on the error.
template <typename Target, typename T>
Result<void> store(Target& target, Result<T> value) {
    if (!value) return tl::unexpected(std::move(value.error()));
    target = std::move(*value);
    return {};
}

}  // namespace espalier::yaml
