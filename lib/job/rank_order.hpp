// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

namespace espalier {

// In which order a job's nodes get their ranks: by Slurm's rule, or depth first in the tree.
enum class RankOrder { slurm, tree };

}  // namespace espalier
