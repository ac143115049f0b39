// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/mpi_options.hpp"

#include <array>

#include "mpi/stacks.hpp"

namespace espalier {

std::span<const JobOptionSpec> mpi_job_options() {
    static constexpr std::array options{JobOptionSpec{
        mpi_stack_option, "NAME",
        "set up the job for this one of the site's MPI stacks, so that srun and mpirun work with "
        "it; none: for no stack",
        false, [](std::string_view text) { return parse_stack_name(text).map([](auto&&) {}); }}};
    return options;
}

std::string encode_fields(const MpiOptions& options) {
    return options.stack.empty() ? "" : " mpi=" + options.stack;
}

bool decode_field(std::string_view name, std::string_view value, MpiOptions& options) {
    if (name != "mpi") return true;
    options.stack = parse_stack_name(value).value_or("");
    return !options.stack.empty();
}

std::string describe(const MpiOptions& options) {
    return options.stack.empty() ? "" : " --mpi-stack=" + options.stack;
}

}  // namespace espalier
