// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/version.hpp"

#include <fmt/format.h>
#include <slurm/slurm.h>

namespace espalier::cli {

std::string slurm_version_text(std::uint32_t number) {
    return fmt::format("{}.{:02}.{}", SLURM_VERSION_MAJOR(number), SLURM_VERSION_MINOR(number),
                       SLURM_VERSION_MICRO(number));
}

std::string version_line() {
    return fmt::format("espalier {} (built for Slurm {})", ESPALIER_VERSION,
                       slurm_version_text(SLURM_VERSION_NUMBER));
}

}  // namespace espalier::cli
