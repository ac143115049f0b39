// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/mpi/rank_order.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "job/options.hpp"
#include "mpi/launchers.hpp"
#include "mpi/order_environment.hpp"
#include "mpi/stack_environment.hpp"
#include "slurm/client/hostlist_names.h"
#include "slurm/srun/layout.h"
#include "slurm/srun/mpi.h"
#include "spank/submit_options.hpp"

namespace espalier::spank {
namespace {

// By this srun tells slurmstepd that the step's tasks are no ranks.
constexpr const char* role_variable = "SLURM_ESPALIER_ROLE";
constexpr const char* daemon_role = "daemon";
constexpr const char* shell_role = "shell";

// Tasks get SLURM_DISTRIBUTION even if Slurm chose it. Then this has the same value, so that an
// srun in such a task does not take it for the user's.
constexpr const char* distribution_variable = "SLURM_DISTRIBUTION";
constexpr const char* slurms_distribution_variable = "SLURM_ESPALIER_DISTRIBUTION";

// What srun has learnt before it launches.
struct Step {
    std::string callers_hosts;  // as an mpirun that has called srun saw them
    NodeNames daemon_hosts;     // those of such an mpirun's daemons, in its order
    bool is_shell = false;
    bool has_users_distribution = false;
    std::optional<RankOrder> typed_order;  // unless srun makes the job
};

Step& step() {
    static Step only;
    return only;
}

NodeNames expand(const std::string& hostlist) {
    NodeNames names;
    esp_each_host(
        hostlist.c_str(),
        [](void* all, const char* name) { static_cast<NodeNames*>(all)->emplace_back(name); },
        &names);
    return names;
}

// An mpirun that names no nodes counts on getting the first ones of its list.
NodeNames settle_daemon_hosts(const esp_layout_wishes& wishes) {
    if (*wishes.node_list != '\0') return expand(wishes.node_list);
    auto hosts = expand(step().callers_hosts);
    if (wishes.nodes > 0 && wishes.nodes < hosts.size()) {
        hosts.resize(wishes.nodes);
        esp_srun_set_node_list(fmt::format("{}", fmt::join(hosts, ",")).c_str());
    }
    return hosts;
}

Result<void> renumber(spank_t spank, const Environment& environment) {
    if (esp_srun_spans_components())
        return failure("the step has several components; start each by itself, or use mpirun");
    const auto layout = esp_srun_layout(spank);
    if (layout.slurms == nullptr) return failure("Espalier was built for another srun; rebuild it");
    const auto nodes = expand(layout.node_list);
    if (layout.is_arbitrary || nodes.size() < 2 || nodes.size() != layout.nodes) return {};
    auto order = step().daemon_hosts;
    if (order.empty())
        order = order_with(nodes.front(), environment, expand).value_or(NodeOrder{}).names;
    if (order.empty()) {
        // Only other components of the job have one, unless the controller has left it empty.
        if (value_in(environment, order_variable(0)) != "") return {};
        return failure("the names of the job's nodes are too long for a variable");
    }
    const NodeCounts tasks(layout.tasks, layout.tasks + layout.nodes);
    return number_ranks(nodes, tasks, order, value_in(environment, pmi_variable).value_or(""))
        .map([&](const RankNumbers& numbers) {
            esp_srun_renumber(&layout, numbers.first_ranks.data(), numbers.keeps_groups);
        });
}

Result<void> order_step(spank_t spank) {
    const auto environment = read_environment(environ);
    if (!has_order(environment)) {
        if (step().typed_order != RankOrder::tree) return {};
        return failure("the job has no other; give --rank-order to sbatch or salloc");
    }
    const bool starts_daemons = !step().daemon_hosts.empty();
    if (starts_daemons || step().is_shell)
        setenv(role_variable, starts_daemons ? daemon_role : shell_role, 1);
    const auto slurms =
        step().has_users_distribution ? std::nullopt : value_in(environment, distribution_variable);
    setenv(slurms_distribution_variable, slurms.value_or("").c_str(), 1);
    const bool user_decides =
        step().has_users_distribution || step().typed_order == RankOrder::slurm;
    return user_decides && !starts_daemons ? Result<void>{} : renumber(spank, environment);
}

}  // namespace

// A job that is submitted from a task inherits the task's distribution. It still does, but gets it
// back only if it has none of its own, so that the two can be told apart.
void set_steps_distribution_aside() {
    change_own_environment([](Environment& environment) {
        environment.erase(slurms_distribution_variable);
        if (!environment.contains("SLURM_STEP_NUM_TASKS")) return;
        if (const auto entry = environment.extract(distribution_variable))
            environment.emplace(slurms_distribution_variable, entry.mapped());
    });
}

void apply_order_to_new_job(Environment& environment) {
    if (const auto aside = value_in(environment, slurms_distribution_variable);
        aside && !environment.emplace(distribution_variable, *aside).second) {
        environment.erase(slurms_distribution_variable);
    }
    give_order_to_shell(environment, expand);
}

void hide_order_from_options() {
    change_own_environment([](Environment& environment) {
        step().callers_hosts = value_in(environment, launcher_list_variable).value_or("");
        restore_slurms_lists(environment);
    });
}

void prepare_step_for_order() {
    const auto wishes = esp_srun_layout_wishes();
    const auto environment = read_environment(environ);
    const auto inherited = value_in(environment, distribution_variable);
    const bool is_slurms = !wishes.types_distribution && inherited &&
                           inherited == value_in(environment, slurms_distribution_variable);
    step().has_users_distribution = wishes.has_distribution && !is_slurms;
    step().is_shell = wishes.is_shell;
    if (esp_srun_read().allocates) return;
    if (const auto typed = typed_option(rank_order_option))
        step().typed_order = parse_rank_order(*typed).value_or(RankOrder::slurm);
    // A container's launcher or a debugger may stand before the daemon.
    const auto is_daemon = [](const char* word) { return family_of_daemon(word).has_value(); };
    if (has_order(environment) &&
        std::ranges::any_of(std::span(wishes.words, wishes.word_count), is_daemon)) {
        step().daemon_hosts = settle_daemon_hosts(wishes);
    }
}

void launch_in_order(spank_t spank) {
    if (const auto done = order_step(spank); !done) {
        slurm_info("espalier: warning: the ranks are in Slurm's order, since %s",
                   done.error().message.c_str());
    }
}

void apply_order_to_task(Environment& environment, bool is_sallocs_shell) {
    if (!has_order(environment)) return;
    const auto role = value_in(environment, role_variable);
    environment.erase(role_variable);
    if (role == shell_role) give_order_to_shell(environment, expand);
    if (!is_sallocs_shell) give_order_to_task(environment, expand);
    // A daemon takes this for its place in mpirun's list. There is one on each node.
    if (role == daemon_role) environment["SLURM_NODEID"] = environment["SLURM_PROCID"];
}

}  // namespace espalier::spank
