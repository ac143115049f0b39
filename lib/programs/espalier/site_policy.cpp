// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/site_policy.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "programs/espalier/input.hpp"

namespace espalier::cli {
namespace {

// Unset if there is no such file.
Result<std::optional<Policy>> read_policy(const std::filesystem::path& path) {
    const auto read = read_file(path, max_policy_bytes + 1);
    if (!read) return tl::unexpected(read.error());
    const auto& text = *read;
    if (!text) return std::optional<Policy>{};
    return parse_policy(*text, path.native(), Site{});
}

}  // namespace

Result<Policy> load_policy_file(const std::string& path) {
    const auto read = read_policy(path);
    if (!read) return tl::unexpected(read.error());
    if (const auto& policy = *read) return *policy;
    return failure(fmt::format("{}: there is no such file; check its path", printable_path(path)));
}

Result<Policy> load_site_policy() {
    return find_slurm_conf()
        .and_then([](const auto& conf) { return read_policy(conf.parent_path() / policy_name); })
        .map([](const auto& policy) { return policy.value_or(Policy{}); });
}

Result<Policy> load_policy_in_force(const ClusterReport& cluster) {
    const std::filesystem::path folder = text_of(cluster.settings->state_save_location);
    const auto saved = read_policy(folder / saved_policy_name).value_or(std::nullopt);
    return saved ? *saved : load_site_policy();
}

}  // namespace espalier::cli
