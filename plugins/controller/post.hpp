// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/accounting/note.hpp"

// Carries notes to slurmdbd. A thread keeps the Outbox, and starts espalier-store for what is due.
// Nothing in the controller ever waits for either, so neither call here blocks.

namespace espalier::controller {

// Starts the thread, unless it runs.
void open_post();

void post(Note note);

}  // namespace espalier::controller
