// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

namespace espalier::enforce {

// To get a core soon on a full node, while the victim is still there to be seen.
void run_early();

// To get one at once. Only the calling thread does, which never spins.
void run_at_once();

}  // namespace espalier::enforce
