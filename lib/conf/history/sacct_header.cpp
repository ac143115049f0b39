// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/history/sacct_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "conf/conf_lines.hpp"
#include "conf/history/times.hpp"

namespace espalier {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

Column column_named(std::string_view name) {
    using enum Column;
    constexpr auto names =
        std::to_array<std::pair<std::string_view, Column>>({{"jobid", id},
                                                            {"jobidraw", raw_id},
                                                            {"user", user},
                                                            {"partition", partition},
                                                            {"state", state},
                                                            {"submit", submit},
                                                            {"eligible", eligible},
                                                            {"start", start},
                                                            {"end", end},
                                                            {"elapsed", elapsed},
                                                            {"elapsedraw", raw_elapsed},
                                                            {"timelimit", limit},
                                                            {"timelimitraw", raw_limit},
                                                            {"alloccpus", cpus},
                                                            {"ncpus", cpus},
                                                            {"alloctres", resources},
                                                            {"nodelist", nodes},
                                                            {"systemcomment", comment}});
    for (const auto& [known, column] : names) {
        if (known == name) return column;
    }
    return other;
}

bool is_any(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
}

bool is_free_text(std::string_view name) {
    return name.ends_with("comment") ||
           is_any(name, {"jobname", "constraints", "submitline", "workdir", "extra", "wckey",
                         "stdin", "stdout", "stderr", "container", "licenses"});
}

bool is_list(std::string_view name) {
    return name.find("tres") != npos || is_any(name, {"nodelist", "flags", "qosreq"});
}

// A spreadsheet puts quotes round a list.
std::string_view value_in(std::string_view cell) {
    cell = trimmed(cell);
    const bool is_quoted = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
    return is_quoted ? cell.substr(1, cell.size() - 2) : cell;
}

// Enough to tell a value from its neighbours', where a row could be cut in several ways.
bool looks_right(Column column, std::string_view text) {
    switch (column) {
        case Column::submit:
        case Column::eligible:
        case Column::start:
        case Column::end:
            return parse_moment(text) || is_any(text, {"Unknown", "None"});
        case Column::id:
        case Column::raw_id:
        case Column::cpus:
            return is_digits(text.substr(0, 1));
        case Column::limit:
        case Column::raw_limit:
            return !is_digits(text.substr(0, 1)) ||
                   (column == Column::limit ? parse_elapsed(text).has_value() : is_digits(text));
        case Column::resources:
            return text.empty() || std::ranges::all_of(split(text, ','), [](auto item) {
                       return item.find('=') != npos;
                   });
        case Column::nodes:
            return !text.empty() && text.find_first_of("=|") == npos &&
                   std::ranges::count(text, '[') == std::ranges::count(text, ']');
        default:
            return true;
    }
}

}  // namespace

// Tries each way to give a row's spare delimiters to the columns that may have some.
class SacctHeader::Matching {
public:
    explicit Matching(const SacctHeader& header) : header_(header) {}

    std::optional<Cells> only_way(std::string_view row, std::size_t spare) {
        match(0, row, spare, Cells{});
        return is_unclear_ ? std::nullopt : found_;
    }

private:
    void match(std::size_t at, std::string_view rest, std::size_t spare, Cells cells) {
        if (at == header_.width()) {
            if (spare > 0) return;
            // SystemComment lies among users' texts, and the last way leaves them the most.
            constexpr auto comment = static_cast<std::size_t>(Column::comment);
            if (found_) found_->texts[comment] = cells.texts[comment];
            is_unclear_ |= found_ && *found_ != cells;
            found_ = cells;
            return;
        }
        const auto& [column, is_free_text, is_list] = header_.places_[at];
        const auto& delimiter = header_.delimiter_;
        const auto most = is_free_text || (is_list && delimiter == ",") ? spare : 0;
        auto cut = rest.find(delimiter);
        for (std::size_t taken = 0; taken <= most && !is_unclear_; ++taken) {
            is_unclear_ = ++steps_ > most_steps;
            const auto text = value_in(rest.substr(0, cut));
            const auto next = cut == npos ? rest.size() : cut + delimiter.size();
            if (column != Column::other) cells.texts.at(static_cast<std::size_t>(column)) = text;
            if (looks_right(column, text)) match(at + 1, rest.substr(next), spare - taken, cells);
            cut = rest.find(delimiter, next);
        }
    }

    static constexpr std::size_t most_steps = 10'000;

    const SacctHeader& header_;
    std::optional<Cells> found_;
    bool is_unclear_ = false;
    std::size_t steps_ = 0;
};

std::optional<SacctHeader> SacctHeader::read(std::string_view line) {
    // Names are all letters, so whatever follows the first is the delimiter.
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
    const auto after_name = line.find_first_not_of(letters);
    if (after_name == 0 || after_name == npos) return std::nullopt;
    SacctHeader header;
    auto delimiter = line.substr(after_name, line.find_first_of(letters, after_name) - after_name);
    if (!trimmed(delimiter).empty()) delimiter = trimmed(delimiter);
    header.delimiter_ = delimiter.starts_with(' ') ? " " : delimiter;
    std::size_t known = 0;
    for (std::size_t from = 0, cut = 0; cut != npos; from = cut + header.delimiter_.size()) {
        cut = line.find(header.delimiter_, from);
        const auto name = lowercase(trimmed(line.substr(from, cut - from)));
        if (name.find_first_not_of(letters) != npos) return std::nullopt;
        header.places_.push_back({column_named(name), is_free_text(name), is_list(name)});
        known += header.places_.back().column != Column::other ? 1 : 0;
    }
    return known >= 2 ? std::optional(header) : std::nullopt;
}

bool SacctHeader::has(Column column) const {
    return std::ranges::find(places_, column, &Place::column) != places_.end();
}

Result<void> SacctHeader::check(bool needs_submit) const {
    using enum Column;
    if (delimiter_ == " ")
        return failure("the columns are padded, which cuts node lists short; " + sacct_advice());
    std::vector<std::string_view> missing;
    if (!has(id) && !has(raw_id)) missing.emplace_back("JobID");
    if (needs_submit && !has(submit) && !has(eligible)) missing.emplace_back("Submit");
    if (!has(start)) missing.emplace_back("Start");
    if (!has(end) && !has(elapsed) && !has(raw_elapsed)) missing.emplace_back("End");
    if (!has(nodes)) missing.emplace_back("NodeList");
    if (missing.empty()) return {};
    return failure(
        fmt::format("there is no column {}; {}", fmt::join(missing, " or "), sacct_advice()));
}

std::size_t SacctHeader::width_of(std::string_view row) const {
    std::size_t count = 1;
    for (auto cut = row.find(delimiter_); cut != npos; ++count)
        cut = row.find(delimiter_, cut + delimiter_.size());
    return count;
}

Result<Cells> SacctHeader::cells_of(std::string_view row) const {
    const auto count = width_of(row);
    if (count == width()) {
        Cells cells;
        for (const auto& place : places_) {
            const auto text = row.substr(0, row.find(delimiter_));
            cells.texts.at(static_cast<std::size_t>(place.column)) = value_in(text);
            row.remove_prefix(std::min(row.size(), text.size() + delimiter_.size()));
        }
        return cells;
    }
    if (count > width()) {
        if (const auto cells = Matching(*this).only_way(row, count - width())) return *cells;
    }
    return failure(fmt::format("it has {} fields, and the header has {}", count, width()));
}

std::string sacct_advice() {
    return fmt::format("run: sacct -aXP -S now-30days -o {}", sacct_format);
}

}  // namespace espalier
