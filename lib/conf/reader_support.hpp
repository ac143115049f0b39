// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

namespace espalier {

using Names = std::vector<std::string>;

// What the file readers need from outside. Errors read "cause; remedy".
struct ReaderSupport {
    std::function<tl::expected<std::string, std::string>(const std::string& path)> read_file;
    std::function<tl::expected<Names, std::string>(std::string_view hostlist)> expand;
    std::function<std::string(std::span<const std::string>)> compress;
    std::function<std::string(std::string_view word, const Names& choices)> suggest;

    // The names in a hostlist, without expanding it.
    std::function<std::uint64_t(std::string_view hostlist)> count = {};

    // Where versions of Slurm differ.
    bool includes_from_top_folder = false;  // else from that of the file with the Include
    std::size_t max_switch_name = std::string::npos;
    bool switches_may_be_empty = false;  // for dynamic nodes to join
    bool needs_a_switch = false;         // else it starts with a tree that has none
};

// Enough of someone's text to recognise it in a message.
inline std::string excerpt(std::string_view text, std::size_t length = 64) {
    return std::string(text.substr(0, length)) + (text.size() > length ? "..." : "");
}

}  // namespace espalier
