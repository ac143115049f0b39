// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/options.hpp"

namespace espalier {

inline constexpr std::string_view mpi_stack_option = "mpi-stack";

std::span<const JobOptionSpec> mpi_job_options();

// Its part of a job's record.
struct MpiOptions {
    std::string stack = {};  // or no_stack; empty: the default of the partition that it starts in

    bool operator==(const MpiOptions&) const = default;
};

// " name=value" for each field that is set.
std::string encode_fields(const MpiOptions& options);

// False if the field is one of these and its value is malformed.
bool decode_field(std::string_view name, std::string_view value, MpiOptions& options);

// " --option=value" for each that SystemComment is to show.
std::string describe(const MpiOptions& options);

}  // namespace espalier
