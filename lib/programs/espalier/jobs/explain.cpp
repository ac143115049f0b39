// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/commands.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include "base/text.hpp"
#include "job/summary.hpp"
#include "job/wait.hpp"
#include "programs/espalier/jobs/accounting.hpp"
#include "programs/espalier/jobs/live_load.hpp"
#include "programs/espalier/jobs/node_order.hpp"
#include "programs/espalier/jobs/pending.hpp"
#include "programs/espalier/jobs/place_text.hpp"
#include "programs/espalier/jobs/slice_text.hpp"
#include "programs/espalier/terminal.hpp"
#include "slurm/client/api.h"

namespace espalier::cli {
namespace {

// The same facts for people and for programs.
class Explanation {
public:
    Explanation(const Scene& scene, const JobName& id, const std::string& name, std::uint32_t state)
        : scene_(scene), partition_(scene.partition), id_(id.text) {
        const std::string word = slurm_job_state_string(state);
        lines_.push_back(fmt::format("job {} ({}): {}", id_, name, word));
        fields_ = {{"job", id_}, {"name", name}, {"state", word}};
    }

    void tell_running(const Job& job) {
        const auto nodes = nodes_from_indices(job.node_inx);
        add_place("placement", "runs on", nodes);
        const auto slices = shown_slices(scene_, job);
        fields_.push_back({"slices", slices_as_list(slices)});
        for (const auto& line : slices_as_lines(slices, 8)) say("slice", line);
        const auto plain = without_span(plain_job_of(job, *scene_.cluster));
        const auto ranks =
            rank_order_of(scene_, plain.record, partition_, nodes, text_of(job.batch_host));
        fields_.push_back({"rank_order", ranks});
        if (ranks) say("ranks", "follow the tree: " + *ranks);
        const auto best =
            predict(*scene_.cluster, scene_.load, plain, if_idle).map([](auto&& found) {
                return found.nodes;
            });
        const auto cost = [&](std::span<const NodeId> of) {
            const auto footprint =
                scene_.fabric().footprint(of).value_or(Footprint{.level = unlimited});
            return std::pair(footprint.level, footprint.leaves);
        };
        const bool is_best = !best || cost(*best) >= cost(nodes);
        const auto& ideal = is_best ? nodes : *best;
        fields_.insert(fields_.end(), {{"best_if_idle", place_as_fields(scene_, partition_, ideal)},
                                       {"is_best", is_best}});
        say("if idle", is_best ? "no better: this is the best placement on an empty cluster too"
                               : describe_place(scene_, partition_, ideal) +
                                     " would be the best on an empty cluster");
        if (!is_best && cost(ideal).first < cost(nodes).first)
            say("next time", "--span=best waits for that level");
        tell_loans(id_of(job), nodes);
        const auto summary = read_summary(text_of(job.system_comment)).value_or(JobSummary{});
        tell_terms(summary);
        tell_memory(summary.memory);
    }

    void tell_pending(const Job& job, const PendingJob& pending) {
        const auto reason = reason_of(job);
        const auto own = read_comment(text_of(job.system_comment)).state;
        const bool has_cause = is_waiting_state(own);
        fields_.insert(fields_.end(),
                       {{"reason", reason}, {"waits_for", has_cause ? Value(own) : Value()}});
        say("why", has_cause ? fmt::format("{} (Slurm's reason: {})", own, reason)
                             : "waiting, with Slurm's reason " + reason);
        for (const auto& obstacle : pending.obstacles) say("in the way", obstacle.text);
        const bool planned = job.start_time > std::time(nullptr);
        fields_.push_back({"expected_start", planned ? Value(job.start_time) : Value()});
        if (planned) say("expected", time_text(job.start_time));

        if (const auto& offer = pending.best_now) {
            partition_ = offer->partition;
            add_place("best_now", "best now", offer->nodes);
        } else {
            fields_.push_back({"best_now", {}});
            say("best now", "nothing: " + offer.error().message);
        }
        if (!pending.doubt.empty()) say("unsure", pending.doubt);
        say("sooner", pending.sooner);
        fields_.insert(fields_.end(),
                       {{"sooner", pending.sooner},
                        {"fits_now", pending.fits_now},
                        {"obstacles", obstacles_as_list(pending.obstacles)},
                        {"doubt", pending.doubt.empty() ? Value() : Value(pending.doubt)}});
    }

    void tell_ended(const std::string& hostlist, const std::string& comment) {
        const auto summary = read_summary(comment).value_or(JobSummary{});
        tell_past(hostlist, summary);
        tell_memory(summary.memory);
    }

    void tell_accounted(const EndedJob& job) {
        const auto summary = read_summary(job.comment).value_or(JobSummary{});
        tell_past(job.nodes, summary);
        tell_memory(summary.memory, job.killed_steps);
        if (!summary.memory.kills.empty() ||
            (job.killed_steps.empty() && (job.state & JOB_STATE_BASE) != JOB_OOM)) {
            return;
        }
        std::string where;
        for (const auto& [step, nodes] : job.killed_steps)
            where += fmt::format("{} step {} on {}", where.empty() ? " in" : ",", step, nodes);
        const auto asked = job.memory & ~MEM_PER_CPU;
        say("killed",
            fmt::format("out of memory{}, with {} {}; the job's error output has the figures",
                        where, asked > 0 ? fmt::format("{}M", asked) : "all of it",
                        (job.memory & MEM_PER_CPU) != 0 ? "for each CPU" : "on each node"));
    }

    void print(bool as_json) const {
        if (as_json) return print_json(fields_);
        for (const auto& line : lines_) fmt::print("{}\n", escaped(line));
    }

private:
    void say(const char* label, const std::string& text) {
        lines_.push_back(fmt::format("  {:<10} {}", label, text));
    }

    void tell_past(const std::string& hostlist, const JobSummary& summary) {
        const auto nodes = scene_.cluster->inventory().known_nodes_in(hostlist);
        const auto& state = summary.comment.state;
        // The comment has the fabric as it was then.
        if (summary.level()) {
            fields_.push_back(
                {"placement",
                 nodes.empty() ? Value() : Value(place_as_fields(scene_, partition_, nodes))});
            say("ran on", hostlist + ": " + state);
        } else {
            add_place("placement", "ran on", nodes);
        }
        if (is_waiting_state(state)) say("last", state);
        tell_terms(summary);
    }

    void tell_terms(const JobSummary& summary) {
        Fields options;
        for (const auto& [name, value] : summary.comment.options)
            options.push_back({name, value == no_value ? Value(true) : Value(value)});
        const auto pool = summary.pool();
        const auto waited = summary.span_wait.count();
        const bool is_timed = waited > 0 || scene_.cluster->policy.accounting;
        fields_.insert(fields_.end(), {{"options", options},
                                       {"level_at_start", summary.level()},
                                       {"pool", pool.empty() ? Value() : Value(pool)},
                                       {"span_wait_s", is_timed ? Value(waited) : Value()}});
        if (const auto typed = describe_options(summary.comment); !typed.empty())
            say("options", typed);
        if (!pool.empty()) say("pool", pool);
        if (waited > 0) say("waited", format_wait(summary.span_wait) + " for its span");
    }

    void tell_loans(const std::string& id, std::span<const NodeId> nodes) {
        std::map<std::size_t, std::uint64_t> cpus_by_pool;
        for (const auto node : nodes) {
            const auto* division = scene_.cluster->plan().division_of(node);
            for (const auto& tenant : scene_.load.tenants_of(node)) {
                if (division == nullptr || tenant.job.id != id) continue;
                for (const auto& share : division->shares)
                    cpus_by_pool[share.pool] += scene_.lent_cpus_of(tenant, share);
            }
        }
        List loans;
        for (const auto& [pool, cpus] : cpus_by_pool) {
            if (cpus == 0) continue;
            const auto& name = scene_.cluster->policy.pools[pool].name;
            loans.emplace_back(Fields{{"pool", name}, {"cpus", cpus}});
            say("on loan", fmt::format("{} CPU{} of pool {}", cpus, cpus == 1 ? "" : "s", name));
        }
        fields_.push_back({"loans", loans});
    }

    void add_place(const char* field, const char* label, std::span<const NodeId> nodes) {
        fields_.push_back(
            {field, nodes.empty() ? Value() : Value(place_as_fields(scene_, partition_, nodes))});
        say(label, nodes.empty() ? "no node"
                                 : scene_.hostlist_of(nodes) + ": " +
                                       describe_place(scene_, partition_, nodes));
    }

    // The steps count where the facts have no kill.
    void tell_memory(const MemoryFacts& facts, const KilledSteps& steps = {}) {
        List kills;
        for (const auto& [step, nodes] : facts.kills.empty() ? steps : KilledSteps{}) {
            kills.emplace_back(Fields{
                {"node", nodes}, {"step", step}, {"limit_mb", {}}, {"peak_mb", {}}, {"ended", {}}});
        }
        for (const auto& kill : facts.kills) {
            kills.emplace_back(Fields{{"node", kill.node},
                                      {"step", kill.step},
                                      {"limit_mb", kill.limit_mb},
                                      {"peak_mb", kill.peak_mb},
                                      {"ended", std::string(name_of(kill.ended))}});
            say("killed", fmt::format("out of memory on {} in step {}: limit {}M, peak {}M; that "
                                      "ended the {}; its error output says what to ask for",
                                      kill.node, kill.step, kill.limit_mb, kill.peak_mb,
                                      name_of(kill.ended)));
        }
        List peaks;
        for (const auto& peak : facts.peaks) {
            peaks.emplace_back(Fields{{"node", peak.node},
                                      {"peak_mb", peak.peak_mb},
                                      {"request_mb", peak.request_mb},
                                      {"need_mb", peak.need_mb}});
        }
        for (const auto& line : report_lines(facts.peaks, 0)) say("peak", line);
        fields_.insert(fields_.end(), {{"memory_kills", kills}, {"memory_peaks", peaks}});
    }

    const Scene& scene_;
    std::string partition_;
    std::string id_;
    std::vector<std::string> lines_;
    Fields fields_;
};

Result<Status> explain_from_accounting(const Scene& scene, const JobName& name, bool as_json) {
    if (!scene.report->has_accounting()) return no_such_job(name);
    const auto found = load_ended_job(name);
    if (!found) return tl::unexpected(found.error());
    const auto& job = *found;
    if (!job) return no_such_job(name);
    Explanation explanation(scene, name, job->name, job->state);
    explanation.tell_accounted(*job);
    explanation.print(as_json);
    return Status::ok;
}

Result<Status> run(const Call& call) {
    const auto name = parse_job_name(call.values.at("JOB"));
    if (!name) return wrong_call(name.error().message);
    const auto found = load_job(*name);
    auto scene = found.and_then(
        [](const auto& job) { return live_scene(job ? text_of(job->partition) : ""); });
    if (!scene) return tl::unexpected(scene.error());
    if (!*found) return explain_from_accounting(*scene, *name, call.json());
    const auto& job = **found;
    Explanation explanation(*scene, *name, text_of(job.name), job.job_state);
    if (is_pending(job)) {
        const auto jobs = add_all_load(*scene);
        if (!jobs) return tl::unexpected(jobs.error());
        explanation.tell_pending(job, assess_pending(*scene, job, name->text, **jobs));
    } else if (holds_nodes(job)) {
        if (job.resv_name != nullptr) std::ignore = add_reservations(*scene);
        if (scene->cluster->has_loans()) std::ignore = add_running_jobs(*scene);
        explanation.tell_running(job);
    } else {
        explanation.tell_ended(text_of(job.nodes), text_of(job.system_comment));
    }
    explanation.print(call.json());
    return Status::ok;
}

}  // namespace

Command explain_command() {
    return {.name = "explain",
            .summary = "Say why a job runs where it does, what it waits for, or why it ended",
            .examples = {{"explain 123",
                          "Also 123_4 for a task of an array, and 123+1 for a component"}},
            .options = {json_option()},
            .positionals = {{"JOB", "Its id"}},
            .run = run};
}

}  // namespace espalier::cli
