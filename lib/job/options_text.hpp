// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/options.hpp"

// Options in one text, for those who cannot give them on a command line.

namespace espalier {

inline constexpr const char* options_text_variable = "ESPALIER_OPTIONS";

// The entry of spank_job_env in which sbatch, salloc and srun send the controller a copy.
inline constexpr const char* options_text_entry = "ESPALIER_OPTIONS_COPY";

inline constexpr std::size_t max_options_text_length = 4096 + max_among_length;

// "--span=leaf --among 'gpu*|n1'". Blanks part the words and quotes join them; nothing else has a
// meaning, and nothing is expanded. Each value has passed check_option. The last of a name counts.
Result<TypedOptions> parse_options_text(std::string_view text);

}  // namespace espalier
