// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "job/accounting/note.hpp"

// slurmdbd takes no row's own key in a change. The most that can be said is a job's id, or an
// array's and a task's, with the state in which it ended and the second.

namespace espalier {

// A run as slurmdbd has it.
struct AccountedRun {
    RunId run;
    std::uint32_t array = 0;
    std::optional<std::uint32_t> task = {};  // unset too for tasks that ended in the queue together
    std::uint32_t state = 0;
    std::time_t end = 0;  // 0 until slurmdbd has heard of it
    std::string comment = {};
};

struct RowWrite {
    const AccountedRun* row;
    std::string comment;
};

struct RowWrites {
    std::vector<RowWrite> writes;  // in this order, and all or none
    std::vector<RunId> settled;    // once they are made; other notes must wait for their rows
};

// Gives each note's row its text, and leaves every other row and every other writer's text as it
// is.
RowWrites plan_writes(std::span<const Note> notes, std::span<const AccountedRun> rows);

}  // namespace espalier
