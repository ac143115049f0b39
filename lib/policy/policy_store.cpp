// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/policy_store.hpp"

#include <fmt/format.h>

#include <exception>

#include "base/files.hpp"
#include "base/text.hpp"
#include "policy/yaml_tree.hpp"

namespace espalier {
namespace {

namespace fs = std::filesystem;
using Source = LoadedPolicy::Source;

struct PolicyFile {
    std::string text;
    Policy policy;
};

// One byte more than is allowed, so that parse_policy can tell.
Result<std::optional<std::string>> read_text(const fs::path& path) {
    return read_file(path, max_policy_bytes + 1);
}

// Unset if there is no such file.
Result<std::optional<PolicyFile>> read_policy(const fs::path& path, const Site& site,
                                              const Particulars& particulars) {
    const auto read = read_text(path);
    if (!read) return tl::unexpected(read.error());
    const auto& text = *read;
    if (!text) return std::optional<PolicyFile>{};
    auto policy = parse_policy(*text, path.native(), site, particulars);
    if (!policy) return tl::unexpected(policy.error());
    return PolicyFile{*text, std::move(*policy)};
}

bool says_nothing(std::string_view text) {
    const auto root = yaml::parse(text, "");
    return root && (*root)->kind == yaml::Node::Kind::empty;
}

LoadedPolicy accept(const PolicyFile& file, const fs::path& copy) {
    LoadedPolicy loaded{file.policy, Source::file, {}};
    if (const auto saved = read_text(copy); saved && *saved == file.text) return loaded;
    if (const auto written = replace_file(copy, file.text); !written) {
        loaded.problems.push_back("the policy is in force but was not saved: " +
                                  written.error().message);
    }
    return loaded;
}

// `fault` is what is wrong with the file; unset if it is missing.
Result<LoadedPolicy> fall_back(const fs::path& file, const std::optional<Error>& fault,
                               const fs::path& copy, Site site) {
    const auto cause =
        fault ? fault->message
              : fmt::format(
                    "{}: the file is missing; restore it, or leave an empty file there to "
                    "drop the policy",
                    printable_path(file.native()));

    site.allow_removed_partitions = true;
    const auto read = read_policy(copy, site, {});
    if (!read) {
        return failure(
            fmt::format("{} (the saved copy is unusable too: {})", cause, read.error().message));
    }
    const auto& saved = *read;
    if (!fault && (!saved || says_nothing(saved->text))) return LoadedPolicy{};
    if (!saved) return failure(cause);
    return LoadedPolicy{
        saved->policy,
        Source::saved_copy,
        {fmt::format("{} (using the saved copy, {})", cause, printable_path(copy.native()))}};
}

}  // namespace

Result<LoadedPolicy> load_policy(const fs::path& file, const fs::path& copy, const Site& site,
                                 const Particulars& particulars) try {
    const auto read = read_policy(file, site, particulars);
    if (!read) return fall_back(file, read.error(), copy, site);
    const auto& found = *read;
    if (!found) return fall_back(file, std::nullopt, copy, site);
    return accept(*found, copy);
} catch (const std::exception& error) {
    return failure(fmt::format("{}: reading failed ({}); try again", printable_path(file.native()),
                               error.what()));
}

}  // namespace espalier
