// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <span>

#include "job/record.hpp"

namespace espalier {

// An option that Espalier adds to sbatch, salloc and srun. All code that declares, checks, saves,
// shows or drops options walks these rows, and names none.
struct JobOption {
    enum class Concern {
        placement,  // a promise: if Espalier's own step fails, the job waits rather than break it
        ranks,
        memory,  // refused on a cluster that does not hold jobs to their memory
        mpi,
    };

    // The way to and from its place in a job's record. An option without a value has "".
    struct Field {
        // `levels` is null on a submit host, where any well-formed name of a level passes.
        Result<void> (*read)(std::string_view value, const LevelNames* levels, JobRecord& record);
        // Unset if the record does not have the option.
        std::optional<std::string> (*show)(const JobRecord& record, const LevelNames& levels);
        void (*drop)(JobRecord& record);
    };

    std::string_view name;
    std::string_view argument;
    std::string_view usage;
    Concern concern;
    Field field;
    // Its key in the saved record, which no later release may change. The value is the one shown.
    std::string_view saved_as;
    bool value_is_optional = false;
    std::string_view saved_without_value = {};

    bool is_set(const JobRecord& record) const { return field.show(record, {}).has_value(); }
};

std::span<const JobOption> job_options();

// For the few that more than the table has to know by name.
inline constexpr std::string_view mpi_stack_option = "mpi-stack";
inline constexpr std::string_view rank_order_option = "rank-order";
inline constexpr std::string_view slice_option = "slice";
inline constexpr std::string_view span_option = "span";

// Values by the option's name, as a user would type them.
using TypedOptions = std::map<std::string, std::string, std::less<>>;

// What Slurm passes for an option that was given without a value.
inline constexpr std::string_view no_value = "(null)";

// What a submit host can check without the policy. The error starts with the option's name.
Result<void> check_option(const JobOption& option, std::string_view value);

// Sets these options in the record, and leaves its others. Unknown names are passed over.
Result<void> read_options(const TypedOptions& typed, const LevelNames& levels, JobRecord& record);

// The inverse, with no_value for an option that has none.
TypedOptions typed_options(const JobRecord& record, const LevelNames& levels);

// The entry of spank_job_env in which an option reaches the controller.
std::string option_variable(std::string_view name);

// The entry in which `espalier update` sends an option. An empty value takes the option away.
std::string update_variable(std::string_view name);

}  // namespace espalier
