// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/accounting/row_writes.hpp"

#include <algorithm>

#include "job/summary.hpp"

namespace espalier {
namespace {

// A burst buffer plugin that adds a line to the controller's comment stores all of that.
std::string with_text(std::string_view stored, std::string_view text) {
    return rewrite_comment(remove_facts(with_span_wait(stored, {})), text);
}

bool ended_alike(const AccountedRun& one, const AccountedRun& other) {
    return one.state == other.state && one.end == other.end;
}

// Of the runs of one job that ended alike, slurmdbd changes the last.
bool can_be_named(const AccountedRun& row, std::span<const AccountedRun> rows) {
    return std::ranges::none_of(rows, [&](const AccountedRun& other) {
        return other.run.job == row.run.job && other.run > row.run && ended_alike(row, other);
    });
}

// The tasks that ended in the queue have one row with the array's id, which names all its tasks.
// So those that scancel ended in the same second are changed with it, and must be changed back.
std::vector<RowWrite> repairs_after(const AccountedRun& row, std::span<const AccountedRun> rows) {
    std::vector<RowWrite> repairs;
    if (row.array != row.run.job || row.task) return repairs;
    for (const auto& other : rows) {
        if (other.array == row.array && other.run.job != row.run.job && ended_alike(row, other))
            repairs.push_back({&other, other.comment});
    }
    return repairs;
}

}  // namespace

RowWrites plan_writes(std::span<const Note> notes, std::span<const AccountedRun> rows) {
    RowWrites plan;
    for (const auto& note : notes) {
        const auto row = std::ranges::find(rows, note.run, &AccountedRun::run);
        if (row == rows.end() || row->end == 0) continue;
        plan.settled.push_back(note.run);
        auto comment = with_text(row->comment, note.text);
        if (comment == row->comment || !can_be_named(*row, rows)) continue;
        auto writes = repairs_after(*row, rows);
        // Repairs come before the tasks' own notes.
        const auto place = writes.empty() ? plan.writes.end() : plan.writes.begin();
        writes.insert(writes.begin(), {&*row, std::move(comment)});
        if (std::ranges::all_of(writes, is_fit_for_slurmdbd, &RowWrite::comment))
            plan.writes.insert(place, writes.begin(), writes.end());
    }
    return plan;
}

}  // namespace espalier
