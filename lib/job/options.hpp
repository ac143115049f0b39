// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace espalier {

// An option that Espalier adds to sbatch, salloc and srun.
struct JobOptionSpec {
    std::string_view name;
    std::string_view argument;
    std::string_view usage;
    bool value_is_optional = false;

    // What a submit host can check without the policy. A missing value is "".
    Result<void> (*check)(std::string_view value) = nullptr;
};

std::span<const JobOptionSpec> job_options();

// The entry of spank_job_env in which an option reaches the controller.
std::string option_variable(std::string_view name);

// The entry in which `espalier update` sends an option. An empty value takes the option away.
std::string update_variable(std::string_view name);

// What Slurm passes for an option that was given without a value.
inline constexpr std::string_view no_value = "(null)";

struct WholeNodes {
    bool fill = false;
    bool strict = false;

    bool operator==(const WholeNodes&) const = default;
};

Result<WholeNodes> parse_whole_nodes(std::string_view text);
std::string format_whole_nodes(const WholeNodes& whole);

// Returns it in lower case.
Result<std::string> parse_pool_name(std::string_view text);

inline constexpr std::size_t max_among_length = 4096;
Result<void> check_among_syntax(std::string_view text);

}  // namespace espalier
