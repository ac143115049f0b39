// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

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

// Calls `visit` for each line, those of included files too. False if some file could not be read.
bool read_conf_lines(const std::string& path, const ReaderSupport& support, Findings& findings,
                     const std::function<void(const ConfLine&)>& visit);

// The text of a file that Slurm is to read. A byte order mark is reported and left out.
tl::expected<std::string, Finding> read_conf_text(const std::string& path,
                                                  const ReaderSupport& support, Findings& findings);

// Cuts the first line off `text`, and returns it without its newline.
std::string_view take_line(std::string_view& text);

inline constexpr std::string_view blanks = " \t\n\v\f\r";

std::string_view trimmed(std::string_view text);

}  // namespace espalier
