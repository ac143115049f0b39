// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/commands.hpp"

#include <fmt/core.h>
#include <slurm/slurm_errno.h>
#include <algorithm>

#include "base/suggest.hpp"
#include "base/text.hpp"
#include "programs/espalier/jobs/requests.hpp"
#include "programs/espalier/jobs/typed_options.hpp"
#include "programs/espalier/report.hpp"
#include "programs/espalier/scene.hpp"
#include "programs/espalier/terminal.hpp"
#include "schedule/admission.hpp"

namespace espalier::cli {
namespace {

Result<TypedOptions> changes_in(const Call& call) {
    auto changes = espalier_options_in(call);
    if (!changes) return changes;
    std::vector<std::string> names;
    for (const auto& option : job_options()) names.emplace_back(option.name);
    const auto dropped = call.value("drop").value_or("");
    for (const auto name : split(dropped, ',')) {
        if (name.empty()) continue;
        if (std::ranges::count(names, name) == 0) {
            return failure(fmt::format("--drop: unknown option '{}'; {}", printable(name),
                                       suggest(name, names)));
        }
        changes->emplace(name, "");
    }
    if (changes->empty()) return failure("name an option to change; see 'espalier update --help'");
    return changes;
}

// Slurm passes no words on from an update, so the controller's check is run again here.
Error why_refused(const Scene& scene, const Job& job, const TypedOptions& changes) {
    const auto& cluster = *scene.cluster;
    const auto plain = plain_job_of(job, cluster);
    const auto update = update_options(cluster, changes, applicant_for(cluster, plain),
                                       plain.record, plain.spec.exclusive);
    return update ? Error{"the controller refused the change; its log has the cause"}
                  : update.error();
}

Result<Status> run(const Call& call) {
    const auto name = parse_job_name(call.values.at("JOB"));
    const auto changes = changes_in(call);
    if (!name || !changes) return wrong_call(name ? changes.error().message : name.error().message);
    const auto job = load_job(*name);
    if (!job) return tl::unexpected(job.error());
    if (!*job) return no_such_job(*name);
    const auto scene = live_scene();
    if (!scene) return tl::unexpected(scene.error());
    if (!scene->report->runs_espalier()) {
        return failure("the controller does not run Espalier; see 'espalier setup'");
    }
    if ((*job)->het_job_id == name->id && !name->component) {
        return failure(
            fmt::format("each component has its own options; name one, such as {}+0", name->id));
    }
    const bool is_array = (*job)->array_job_id != 0;
    errno = is_pending(**job) || is_array ? send_options(*name, *changes) : ESLURM_JOB_NOT_PENDING;
    if (errno == ESLURM_JOB_NOT_PENDING) {
        return failure(
            fmt::format("job {} is no longer pending, so its options are settled", name->text));
    }
    if (errno == ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE)
        return tl::unexpected(why_refused(*scene, **job, *changes));
    if (errno != 0) return slurm_failure("change job " + name->text);
    const auto after = load_job(*name).value_or(nullptr);
    const auto comment = after ? text_of(after->system_comment) : "";
    if (call.json()) {
        print_json(Fields{{"job", name->text}, {"comment", comment}});
    } else {
        fmt::print("job {} is changed{}{}\n", name->text, comment.empty() ? "" : "; ",
                   escaped(split(comment, '\n').front()));
    }
    return Status::ok;
}

}  // namespace

Command update_command() {
    auto options = espalier_options();
    options.push_back({"drop", "NAMES", "Take these options away, such as among,whole-nodes"});
    options.push_back(json_option());
    return {.name = "update",
            .summary = "Change a pending job's Espalier options, keeping its place in the queue",
            .examples = {{"update 123 --span=none", "Stop waiting for a switch"},
                         {"update 123 --drop among", "Let the job have any node"}},
            .options = options,
            .positionals = {{"JOB", "Its id"}},
            .run = run};
}

}  // namespace espalier::cli
