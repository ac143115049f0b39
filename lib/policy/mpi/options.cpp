// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/mpi/options.hpp"

namespace espalier {

std::span<const JobOptionSpec> mpi_job_options() {
    return {};
}
std::string encode_fields(const MpiOptions&) {
    return {};
}
bool decode_field(std::string_view, std::string_view, MpiOptions&) {
    return true;
}
std::string describe(const MpiOptions&) {
    return {};
}

}  // namespace espalier
