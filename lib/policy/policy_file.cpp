// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/policy_file.hpp"

#include <fmt/format.h>

#include <exception>

#include "policy/memory_section.hpp"
#include "policy/mpi_section.hpp"
#include "policy/placement_section.hpp"
#include "policy/pools_section.hpp"
#include "policy/yaml_value.hpp"

namespace espalier {
namespace {

using yaml::Value;

Result<Mode> read_mode(const Value& value) {
    return value.one_of<Mode>(
        {{"active", Mode::active}, {"observe", Mode::observe}, {"off", Mode::off}});
}

Result<Policy> read_sections(const Value& root, const Site& site, const Particulars& particulars) {
    Policy policy;
    const auto done = root.read_section({
        {"mode", [&](const Value& value) { return yaml::store(policy.mode, read_mode(value)); }},
        {"placement", [&](const Value& value) { return read_placement(value, site, policy); }},
        {"pools", [&](const Value& value) { return read_pools(value, site, particulars, policy); }},
        {"accounting",
         [&](const Value& value) { return yaml::store(policy.accounting, value.boolean()); }},
        {"exclusive", [&](const Value& value) { return read_exclusive(value, site, policy); }},
        {"memory", [&](const Value& value) { return read_memory(value, site, policy); }},
        {"mpi", [&](const Value& value) { return read_mpi(value, site, policy); }},
    });
    if (!done) return tl::unexpected(done.error());
    return policy;
}

}  // namespace

Result<Policy> parse_policy(std::string_view text, std::string_view file, const Site& site) {
    return parse_policy(text, file, site, {});
}

Result<Policy> parse_policy(std::string_view text, std::string_view file, const Site& site,
                            const Particulars& particulars) try {
    if (text.size() > max_policy_bytes) {
        return tl::unexpected(yaml::error_at(
            file, 1,
            fmt::format("the file is larger than {} MiB; check that it is the right one",
                        max_policy_bytes >> 20)));
    }
    const auto root = yaml::parse(text, file);
    if (!root) return tl::unexpected(root.error());
    return read_sections(Value(**root, file), site, particulars);
} catch (const std::exception& error) {
    return tl::unexpected(
        yaml::error_at(file, 1, fmt::format("reading failed ({}); try again", error.what())));
}

}  // namespace espalier
