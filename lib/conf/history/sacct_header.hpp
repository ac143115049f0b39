// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace espalier {

// The columns of sacct that are read. `other` is any that is not.
enum class Column {
    id,
    raw_id,
    user,
    partition,
    state,
    submit,
    eligible,
    start,
    end,
    elapsed,
    raw_elapsed,
    limit,
    raw_limit,
    cpus,
    resources,
    nodes,
    comment,
    other,
};

// What one row has in each of them; empty where it has no such column.
struct Cells {
    std::array<std::string_view, static_cast<std::size_t>(Column::other) + 1> texts;

    std::string_view operator[](Column column) const {
        return texts.at(static_cast<std::size_t>(column));
    }
    bool operator==(const Cells&) const = default;
};

// The first line of `sacct -P` or `sacct -p`, which tells how to take the others apart.
class SacctHeader {
public:
    // Unset if the line is no header.
    static std::optional<SacctHeader> read(std::string_view line);

    bool has(Column column) const;
    // Fails for padded output, and names a column that is missing.
    Result<void> check(bool needs_submit) const;

    std::size_t width() const { return places_.size(); }
    std::size_t width_of(std::string_view row) const;
    // A text with line breaks in the last column continues on the next lines.
    bool ends_in_free_text() const { return places_.back().is_free_text; }

    // sacct does not quote a delimiter inside a value. A row with too many is read if there is only
    // one way to do so.
    Result<Cells> cells_of(std::string_view row) const;

private:
    struct Place {
        Column column = Column::other;
        bool is_free_text = false;
        bool is_list = false;  // joined by commas
    };
    class Matching;

    std::string delimiter_;
    std::vector<Place> places_;
};

// For sacct's --format: all that the readers use.
inline constexpr std::string_view sacct_format =
    "JobID,User,Partition,State,Submit,Eligible,Start,End,Timelimit,AllocCPUS,AllocTRES,NodeList,"
    "SystemComment";

// "run: sacct ...", the remedy for a file that cannot be used.
std::string sacct_advice();

}  // namespace espalier
