// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>

#include "conf/finding.hpp"
#include "conf/reader_support.hpp"

// The syntax that slurm.conf, topology.conf and cgroup.conf share.

namespace espalier {

struct Setting {
    std::string key;  // as written
    std::string value;

    bool is(std::string_view name) const;  // in any letter case
};

struct ConfLine {
    FileLine where;                 // where it starts
    std::vector<Setting> settings;  // never empty
    bool whole = true;              // false if the rest could not be read, which is reported
};

inline constexpr std::size_t max_included_files = 1000;

// How much of a file, with all that it includes, could be read.
enum class Coverage {
    whole,
    partial,
    endless,  // it includes itself, or is past a limit: Slurm's parser might never finish
};

// Calls `visit` for each line, those of included files too.
Coverage read_conf_lines(const std::string& path, const ReaderSupport& support, Findings& findings,
                         const std::function<void(const ConfLine&)>& visit);

// The text of a file that Slurm is to read. A byte order mark is reported and left out.
tl::expected<std::string, Finding> read_conf_text(const std::string& path,
                                                  const ReaderSupport& support, Findings& findings);

// The cause and the remedy, if a value has one: it looks like a blank, but Slurm does not split
// there.
std::optional<std::string> no_break_space_in(const ConfLine& line);

inline constexpr std::string_view no_break_space = "\xc2\xa0";
inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

// Cuts the first line off `text`, and returns it without its newline.
std::string_view take_line(std::string_view& text);

inline constexpr std::string_view blanks = " \t\n\v\f\r";

std::string_view trimmed(std::string_view text);

}  // namespace espalier
