// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/check/policy_check.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "conf/reader_support.hpp"
#include "policy/policy_file.hpp"
#include "programs/espalier/check/containment.hpp"
#include "programs/espalier/jobs/queue.hpp"
#include "programs/espalier/site_policy.hpp"

namespace espalier::cli {
namespace {

// From "FILE:LINE: cause; remedy".
void add_error(std::string_view message, const std::string& path, Findings& findings) {
    FileLine where{.file = path, .line = 0};
    if (const auto start = printable_path(path) + ":"; message.starts_with(start)) {
        message.remove_prefix(start.size());
        const auto digits = message.substr(0, message.find(':'));
        where.line = parse_digits<int>(digits).value_or(0);
        message.remove_prefix(std::min(message.size(), where.line > 0 ? digits.size() + 2 : 1));
    }
    findings.error(where, std::string(message));
}

void advise(const Policy& policy, const ClusterFacts& cluster, const std::string& path,
            Findings& findings) {
    const auto scheduler = scheduler_settings_of(cluster);
    PoolFindings laid;
    const auto plan = plan_pools(policy.pools, cluster.inventory, particulars_of(cluster), laid);
    auto loans = check_lending(policy.pools, plan, cluster.inventory, preemption_of(cluster));
    auto unused = find_pools_without_members(policy.pools, plan);
    for (const auto& [line, message] : loans.unbounded)
        findings.error({.file = path, .line = line}, message);
    for (const auto* warnings : {&laid.warnings, &unused, &loans.warnings}) {
        for (const auto& [line, message] : *warnings)
            findings.warn({.file = path, .line = line}, message);
    }
    auto advice = check_exclusive_partitions(policy.pools, plan, cluster.inventory, scheduler);
    for (auto& line : check_queueing(policy.pools, cluster.inventory, scheduler).advice) {
        advice.push_back(std::move(line));
    }
    for (const auto& line : advice) {
        const auto pool = std::ranges::find_if(policy.pools, [&](const PoolSpec& each) {
            return line.starts_with("pool " + each.name + ":");
        });
        findings.warn(
            {.file = path, .line = pool != policy.pools.end() ? pool->line_of("name") : 1}, line);
    }
    for (const auto& stack : policy.mpi.stacks) {
        std::error_code missing;
        if (std::filesystem::exists(stack.prefix + "/bin/mpirun", missing)) continue;
        findings.note({.file = path, .line = 1},
                      fmt::format("MPI stack {}: this host has no {}/bin/mpirun; make "
                                  "sure that the compute nodes do",
                                  stack.name, stack.prefix));
    }
}

void check_accounting(const ConfFile& conf, Findings& findings) {
    const auto warn = [&](const char* key, const char* cause) {
        findings.warn(
            conf[key].where,
            fmt::format("'accounting: true' in the policy has no effect, since {}", cause));
    };
    if (!conf.lists("AccountingStorageType", "slurmdbd")) {
        warn("AccountingStorageType",
             "there is no slurmdbd; set AccountingStorageType=accounting_storage/slurmdbd");
    } else if (conf.lists("AccountingStorageEnforce", "nojobs")) {
        warn("AccountingStorageEnforce",
             "slurmdbd stores no jobs; take nojobs out of AccountingStorageEnforce");
    }
}

Policy meaning_of(const std::string& text) {
    auto policy = parse_policy(text, "", {}).value_or(Policy{});
    for (auto& pool : policy.pools) pool.lines.clear();
    return policy;
}

void compare_with_saved(const std::optional<std::string>& text, const ConfFile& conf,
                        const std::string& path, Findings& findings) {
    const auto copy = std::filesystem::path(conf["StateSaveLocation"].text) / saved_policy_name;
    std::error_code missing;
    // The folder of a controller that has never run here says nothing.
    if (!std::filesystem::exists(copy.parent_path() / "job_state", missing) &&
        !std::filesystem::exists(copy, missing)) {
        return;
    }
    const auto saved = read_file(copy, max_policy_bytes);
    if (!saved || meaning_of(saved->value_or("")) == meaning_of(text.value_or(""))) return;
    findings.warn(
        {.file = path, .line = 1},
        text ? "the file differs from the policy in force; 'scontrol reconfigure' applies it"
             : fmt::format("the file is missing, so {} stays in force; restore it, or leave "
                           "an empty file to drop the policy",
                           copy.native()));
}

}  // namespace

PolicyCheck check_policy(const std::string& path, bool named, const ConfFile* conf,
                         const std::optional<ClusterFacts>& cluster) {
    PolicyCheck check;
    const auto read = read_file(path, max_policy_bytes + 1);
    if (!read) {
        add_error(read.error().message, path, check.findings);
        return check;
    }
    const auto& text = *read;
    if (!text && named) {
        check.findings.error({.file = path, .line = 0}, "there is no such file; check its path");
        return check;
    }
    Site site{.partitions = {},
              .memory = conf != nullptr ? check_containment(*conf).memory : MemorySite{}};
    if (cluster) {
        site.inventory = &cluster->inventory;
        auto& names = site.partitions.emplace();
        for (const auto& each : cluster->inventory.partitions) names.push_back(each.first);
    }
    auto policy = parse_policy(text.value_or(""), path, site,
                               cluster ? particulars_of(*cluster) : Particulars{});
    if (!policy) {
        add_error(policy.error().message, path, check.findings);
        for (const auto& each : policy.error().further) add_error(each, path, check.findings);
        return check;
    }
    if (cluster) advise(*policy, *cluster, path, check.findings);
    if (conf != nullptr && policy->accounting) check_accounting(*conf, check.findings);
    if (conf != nullptr) compare_with_saved(text, *conf, path, check.findings);
    check.policy = std::move(*policy);
    return check;
}

Findings check_queue(const std::string& path, const Policy& policy) {
    Findings findings;
    const FileLine where{.file = path,
                         .line = policy.pools.empty() ? 1 : policy.pools.front().line_of("name")};
    const auto unfit = queued_jobs_unfit_under(policy);
    if (!unfit) {
        findings.note(where,
                      "queued jobs were not checked against the pools: " + unfit.error().message);
        return findings;
    }
    for (const auto& [id, name, cause] : *unfit) {
        findings.warn(
            where,
            fmt::format("queued job {} ({}) would wait until it or the policy is changed: {}", id,
                        excerpt(name), cause));
    }
    return findings;
}

}  // namespace espalier::cli
