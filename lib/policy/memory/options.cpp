// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/memory/options.hpp"

namespace espalier {

std::span<const JobOptionSpec> memory_job_options() {
    return {};
}
std::string encode_fields(const MemoryOptions&) {
    return {};
}
bool decode_field(std::string_view, std::string_view, MemoryOptions&) {
    return true;
}
std::string describe(const MemoryOptions&) {
    return {};
}

}  // namespace espalier
