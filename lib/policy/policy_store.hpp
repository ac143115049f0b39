// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "policy/policy_file.hpp"

namespace espalier {

struct LoadedPolicy {
    enum class Source { none, file, saved_copy };

    Policy policy;
    Source source = Source::none;
    std::vector<std::string> problems;  // errors that did not stop the load, for the log
};

// Reads `file` and saves it as `copy`; where `file` is broken or missing, reads `copy` instead.
// Fails if there is a policy but neither of the two can be used.
Result<LoadedPolicy> load_policy(const std::filesystem::path& file,
                                 const std::filesystem::path& copy, const Site& site,
                                 const Particulars& particulars = {});

}  // namespace espalier
