// SPDX-License-Identifier: GPL-2.0-or-later
// Calls each installed library once.

#include <enforce/job_cgroup.hpp>
#include <iostream>
#include <policy/policy.hpp>
#include <reserve/plan.hpp>
#include <topology/solver.hpp>

using namespace espalier;

int main() try {
    const std::vector<SwitchSpec> specs{
        {"A", {NodeId{0}}, {}}, {"B", {NodeId{1}, NodeId{2}}, {}}, {"T", {}, {0, 1}}};
    const auto fabric = Fabric::build(specs).value();
    const std::vector<Candidate> nodes{{NodeId{0}, 4}, {NodeId{1}, 4}, {NodeId{2}, 4}};
    const auto placement = place(fabric, nodes, {.cpus = 8}).value();

    const auto policy = parse_policy("mode: observe", "espalier.yaml", {}).value();
    std::vector<PoolProblem> problems;
    plan_pools(policy.pools, {}, problems);

    const auto job =
        enforce::job_cgroup_of("0::/job_7/step_extern/slurm", "/sys/fs/cgroup").value();
    std::cout << fabric[placement.top].name << ' ' << problems.size() << ' '
              << job.name().filename().native() << '\n';
} catch (...) {
    return 1;
}
