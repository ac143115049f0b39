// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/limits.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <slurm/slurmdb.h>

#include "base/text.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

using Kind = UsageLimit::Kind;
using Association = slurmdb_assoc_rec_t;
using Qos = slurmdb_qos_rec_t;

// With the associations of all accounts, but of only this user. Null if there is no answer.
std::shared_ptr<const assoc_mgr_info_msg_t> load_accounts(std::uint32_t user) {
    assoc_mgr_info_request_msg_t request{};
    request.flags = ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_QOS;
    request.user_list = slurm_list_create(nullptr);
    const auto* entry = getpwuid(user);
    std::string name = entry != nullptr ? entry->pw_name : "";
    if (!name.empty()) slurm_list_append(request.user_list, name.data());
    assoc_mgr_info_msg_t* answer = nullptr;
    capture_log([&] { slurm_load_assoc_mgr_info(&request, &answer); });
    slurm_list_destroy(request.user_list);
    if (answer == nullptr) return nullptr;
    return {answer, slurm_free_assoc_mgr_info_msg};
}

// One for the partition comes before one for all.
const Association* association_of(std::span<const Association* const> all, const JobSpec& job,
                                  const std::string& partition) {
    const Association* found = nullptr;
    for (const auto* each : all) {
        const bool is_account =
            job.account.empty() ? each->is_def == 1 : lowercase(job.account) == text_of(each->acct);
        if (each->user == nullptr || each->uid != job.user || !is_account) continue;
        if (text_of(each->partition) == partition) return each;
        if (text_of(each->partition).empty()) found = each;
    }
    return found;
}

// Writes down the limits of one QOS or association after another.
class LimitReader {
public:
    explicit LimitReader(const assoc_mgr_info_msg_t& info)
        : resources_(info.tres_names, info.tres_cnt) {}

    void add(const Qos& qos, const JobSpec& job) {
        owner_ = "QOS " + text_of(qos.name);
        const auto& usage = *qos.usage;
        add_shared(qos, usage, usage.grp_used_jobs);
        add_each("MaxTRESPerJob", Kind::per_job, qos.max_tres_pj_ctld);
        add_each("MaxTRESMinsPerJob", Kind::time_per_job, qos.max_tres_mins_pj_ctld);
        add_each("MaxTRESPerNode", Kind::per_node, qos.max_tres_pn_ctld);
        add_each("MinTRESPerJob", Kind::least, qos.min_tres_pj_ctld);
        add_one("MaxWall", Kind::per_job, "minutes", qos.max_wall_pj);

        slurmdb_used_limits_t user{};
        slurmdb_used_limits_t account{};
        for (const auto* each : items_of<slurmdb_used_limits_t>(usage.user_limit_list)) {
            if (each->uid == job.user) user = *each;
        }
        for (const auto* each : items_of<slurmdb_used_limits_t>(usage.acct_limit_list)) {
            if (text_of(each->acct) == job.account) account = *each;
        }
        add_each("MaxTRESPerUser", Kind::in_all, qos.max_tres_pu_ctld, user.tres);
        add_each("MaxTRESPerAccount", Kind::in_all, qos.max_tres_pa_ctld, account.tres);
        add_one("MaxJobsPerUser", Kind::in_all, "jobs", qos.max_jobs_pu, user.jobs);
        add_one("MaxJobsPerAccount", Kind::in_all, "jobs", qos.max_jobs_pa, account.jobs);
        ++rank_;
    }

    // The job's own has the limits for single jobs that it inherits. Those above add only theirs
    // for all jobs together.
    void add(const Association& association, bool is_own) {
        owner_ = "account " + text_of(association.acct);
        if (is_own) owner_ = fmt::format("user {} in {}", text_of(association.user), owner_);
        const auto& usage = *association.usage;
        add_shared(association, usage, usage.used_jobs);
        if (!is_own) return;
        add_each("MaxTRESPerJob", Kind::per_job, association.max_tres_ctld);
        add_each("MaxTRESMinsPerJob", Kind::time_per_job, association.max_tres_mins_ctld);
        add_each("MaxTRESPerNode", Kind::per_node, association.max_tres_pn_ctld);
        add_one("MaxWall", Kind::per_job, "minutes", association.max_wall_pj);
        add_one("MaxJobs", Kind::in_all, "jobs", association.max_jobs, usage.used_jobs);
    }

    std::vector<UsageLimit> limits() && { return limits_in_force(std::move(limits_)); }

private:
    void add_shared(const auto& owner, const auto& usage, std::uint32_t jobs) {
        add_each("GrpTRES", Kind::in_all, owner.grp_tres_ctld, usage.grp_used_tres);
        add_each("GrpTRESRunMins", Kind::time_in_all, owner.grp_tres_run_mins_ctld,
                 usage.grp_used_tres_run_secs, 60);
        add_each("GrpTRESMins", Kind::time_spent, owner.grp_tres_mins_ctld, usage.usage_tres_raw,
                 60);
        add_one("GrpJobs", Kind::in_all, "jobs", owner.grp_jobs, jobs);
        add_one("GrpWall", Kind::time_spent, "minutes", owner.grp_wall,
                static_cast<std::uint64_t>(usage.grp_used_wall / 60));
    }

    template <typename Used = std::uint64_t>
    void add_each(const char* name, Kind kind, const std::uint64_t* values,
                  const Used* used = nullptr, unsigned per_unit = 1) {
        for (std::size_t at = 0; values != nullptr && at < resources_.size(); ++at) {
            if (values[at] >= NO_VAL64) continue;
            push(name, kind, text_of(resources_[at]), values[at],
                 used != nullptr ? static_cast<std::uint64_t>(used[at] / per_unit) : 0);
        }
    }

    void add_one(const char* name, Kind kind, const char* resource, std::uint32_t value,
                 std::uint64_t used = 0) {
        if (value < NO_VAL) push(name, kind, resource, value, used);
    }

    void push(const std::string& name, Kind kind, std::string resource, std::uint64_t value,
              std::uint64_t used) {
        limits_.push_back({.owner = owner_,
                           .name = name,
                           .kind = kind,
                           .resource = std::move(resource),
                           .value = value,
                           .used = used,
                           .key = name == "MaxJobsPerUser" ? "MaxJobs" : name,
                           .rank = rank_});
    }

    std::span<char* const> resources_;
    std::string owner_;
    unsigned rank_ = 0;
    std::vector<UsageLimit> limits_;
};

const Qos* qos_of(std::span<const Qos* const> all, std::string_view name, const Association* own) {
    const bool by_default = name.empty() && own != nullptr && own->def_qos_id != 0;
    const auto wanted = lowercase(name.empty() ? "normal" : name);
    const auto found = std::ranges::find_if(all, [&](const Qos* qos) {
        return by_default ? qos->id == own->def_qos_id : text_of(qos->name) == wanted;
    });
    return found != all.end() ? *found : nullptr;
}

// False if the chain is cut short of the root.
bool add_associations(const Association* own, std::span<const Association* const> all,
                      LimitReader& reader) {
    const auto* each = own;
    for (std::size_t steps = 0; each != nullptr && steps < all.size(); ++steps) {
        reader.add(*each, each == own);
        if (each->parent_id == 0) return true;
        const auto parent = std::ranges::find(all, each->parent_id, &Association::id);
        each = parent != all.end() ? *parent : nullptr;
    }
    return false;
}

}  // namespace

JobLimits load_limits(const ClusterReport& report, const JobSpec& job,
                      const std::string& partition) {
    JobLimits found{.account = job.account, .qos = job.qos};
    if (!report.has_accounting()) return found;
    const bool are_enforced = ESP_ENFORCES_LIMITS(report.settings);
    const auto info = load_accounts(job.user);
    found.is_complete = !are_enforced;
    if (!info) return found;

    const auto associations = items_of<Association>(info->assoc_list);
    const auto all_qos = items_of<Qos>(info->qos_list);
    const auto* own = association_of(associations, job, partition);
    const auto* qos = qos_of(all_qos, split(job.qos, ',').front(), own);
    if (own != nullptr) found.account = text_of(own->acct);
    const auto has = [&](std::uint32_t flag) { return qos != nullptr && (qos->flags & flag) != 0; };
    if (qos != nullptr && job.qos.empty()) found.qos = text_of(qos->name);
    found.terms = {.lifts_min_nodes = has(QOS_FLAG_PART_MIN_NODE),
                   .lifts_max_nodes = has(QOS_FLAG_PART_MAX_NODE),
                   .lifts_max_time = has(QOS_FLAG_PART_TIME_LIMIT)};
    if (!are_enforced) return found;

    const auto* settings = report.partition(partition);
    const auto of_partition = settings != nullptr ? text_of(settings->qos_char) : "";
    std::array order{of_partition.empty() ? nullptr : qos_of(all_qos, of_partition, nullptr), qos};
    if (has(QOS_FLAG_OVER_PART_QOS)) std::swap(order[0], order[1]);
    const JobSpec identity{.user = job.user, .account = found.account};
    LimitReader reader(*info);
    for (const auto* each : order) {
        if (each != nullptr) reader.add(*each, identity);
    }
    const bool scales_limits =
        qos != nullptr && qos->limit_factor > 0 && qos->limit_factor < NO_VAL;
    found.is_complete = !scales_limits && add_associations(own, associations, reader) &&
                        job.qos.find(',') == std::string::npos;
    found.in_force = std::move(reader).limits();
    found.terms.max_nodes =
        std::min<std::uint64_t>(most_nodes_under(found.in_force).value_or(unlimited), unlimited);
    return found;
}

}  // namespace espalier::cli
