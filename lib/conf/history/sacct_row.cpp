// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/history/sacct_row.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "conf/history/times.hpp"

namespace espalier {
namespace {

using Kind = HistoryRow::Kind;
using Ending = HistoryRow::Ending;
using Maybe = std::optional<std::time_t>;

bool is_unset(std::string_view text) {
    const auto word = lowercase(text.substr(0, 16));
    return word.empty() || word == "unknown" || word == "none" || word == "none assigned";
}

// A step has a dot after its job: 12.0, 12_3.batch, 12+1.extern.
bool is_step(std::string_view id) {
    return id.find('.') != id.npos;
}

Ending ending_of(std::string_view state) {
    if (state.empty()) return Ending::unknown;
    if (state == "resizing") return Ending::resized;
    const bool may_return =
        state.starts_with("requeue") || state == "node_fail" || state == "preempted";
    return may_return ? Ending::requeued : Ending::for_good;
}

// Without --noconvert, sacct may write 2048 as 2K and 1500 as 1.46K.
std::optional<std::uint32_t> parse_count(std::string_view text) {
    if (!text.ends_with('K')) return parse_digits<std::uint32_t>(text);
    double kilos = 0;
    const auto [stop, error] = std::from_chars(text.begin(), text.end() - 1, kilos);
    if (error != std::errc{} || stop != text.end() - 1 || !(kilos >= 0 && kilos < 1e6))
        return std::nullopt;
    return static_cast<std::uint32_t>(kilos * 1024);
}

// Of a list such as "cpu=8,gres/gpu=2,gres/gpu:a100=2,mem=4G".
std::uint32_t count_in(std::string_view resources, std::string_view prefix) {
    for (const auto item : split(resources, ',')) {
        if (item.starts_with(prefix)) return parse_count(item.substr(prefix.size())).value_or(0);
    }
    return 0;
}

// Reads values, and keeps the first fault.
class Values {
public:
    explicit Values(const Cells& cells) : cells_(cells) {}

    Maybe moment(Column column, std::string_view name) {
        constexpr std::string_view form = "like 2026-01-31T12:00:00 (unset SLURM_TIME_FORMAT)";
        const auto read = parse_moment(cells_[column]);
        // Under SLURM_TIME_FORMAT=%s an unset time may be 0.
        return read == 0 ? Maybe{} : checked(read, column, name, form);
    }

    Maybe length(Column column, std::string_view name) {
        return checked(parse_elapsed(cells_[column]), column, name, "like 1-02:30:00");
    }

    Maybe number(Column column, std::string_view name) {
        return checked(parse_count(cells_[column]), column, name, "a number");
    }

    Maybe end(std::time_t start) {
        if (!cells_[Column::end].empty()) return moment(Column::end, "End");
        auto elapsed = number(Column::raw_elapsed, "ElapsedRaw");
        if (!elapsed) elapsed = length(Column::elapsed, "Elapsed");
        return elapsed ? Maybe(start + *elapsed) : std::nullopt;
    }

    Maybe limit() {
        const auto is_given = [&](Column column) {
            const auto word = lowercase(cells_[column]);
            return !word.empty() && word != "unlimited" && word != "partition_limit" &&
                   word != "invalid";
        };
        if (is_given(Column::limit)) return length(Column::limit, "Timelimit");
        if (!is_given(Column::raw_limit)) return std::nullopt;
        return number(Column::raw_limit, "TimelimitRaw").value_or(0) * 60;
    }

    const std::string& fault() const { return fault_; }

private:
    Maybe checked(Maybe read, Column column, std::string_view name, std::string_view form) {
        if (!read && fault_.empty() && !is_unset(cells_[column]))
            fault_ = fmt::format("{} is '{}', not {}", name, printable(cells_[column]), form);
        return read;
    }

    const Cells& cells_;
    std::string fault_;
};

Result<HistoryRow> row_of(const Cells& cells) {
    const auto id = cells[Column::id].empty() ? cells[Column::raw_id] : cells[Column::id];
    if (!is_digits(id.substr(0, 1)))
        return failure(fmt::format("JobID is '{}', not a job's number", printable(id)));
    if (is_step(id)) return HistoryRow{.kind = Kind::step};

    Values values(cells);
    const auto state = lowercase(cells[Column::state]);
    const auto start = values.moment(Column::start, "Start");
    const auto end = values.end(start.value_or(0));
    const auto eligible = values.moment(Column::eligible, "Eligible");
    const auto submit = values.moment(Column::submit, "Submit");
    const auto cpus = values.number(Column::cpus, "AllocCPUS");
    const auto limit = values.limit();
    if (!values.fault().empty()) return failure(values.fault());
    if (!start || state == "pending" || is_unset(cells[Column::nodes]))
        return HistoryRow{.kind = Kind::never_started};
    if (!end || state == "running" || state == "suspended")
        return HistoryRow{.kind = Kind::still_runs};
    if (*end < *start) return failure("End is before Start");

    const auto resources = cells[Column::resources];
    return HistoryRow{
        .id = id,
        .user = cells[Column::user],
        .partition = cells[Column::partition],
        .nodes = cells[Column::nodes],
        .comment = cells[Column::comment],
        .ending = ending_of(state),
        .queued = eligible ? eligible : submit,
        .start = *start,
        .end = *end,
        .limit = limit,
        .cpus = cpus ? static_cast<std::uint32_t>(*cpus) : count_in(resources, "cpu="),
        .gpus = count_in(resources, "gres/gpu=")};
}

}  // namespace

Result<HistoryRow> parse_sacct_row(std::string_view line, const SacctHeader& header) {
    return header.cells_of(line).and_then(row_of);
}

}  // namespace espalier
