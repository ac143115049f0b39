// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.hpp"
#include "catch.hpp"
#include "mpi/launchers.hpp"
#include "mpi/openmpi_defaults.hpp"
#include "mpi/step_pmi.hpp"

using namespace espalier;

namespace {

constexpr const char* binding = "PRTE_MCA_hwloc_default_binding_policy";
constexpr const char* own_node = "PRTE_MCA_ras_base_launch_orted_on_hn";

// The environment of `mpirun LINE` in a batch script on n1, with -c2.
Environment after_mpirun(std::string_view line, Environment environment = {},
                         const Environment& files = {}) {
    environment.insert({{"SLURM_CPUS_PER_TASK", "2"}, {"SLURMD_NODENAME", "n1"}, {"HOME", "/h"}});
    const auto words = split(line, ' ');
    const std::vector<std::string> arguments(words.begin(), words.end());
    set_mpirun_defaults(
        {.arguments = arguments,
         .text_of = [&](const std::string& file) { return value_in(files, file).value_or(""); }},
        environment);
    return environment;
}

std::vector<pid_t> signalled(const std::vector<TaskProcess>& processes) {
    return programs_under(1, 2, processes);
}

}  // namespace

TEST_CASE("a step's PMI is the user's, else the program's, else the own MPI's, else the stack's") {
    const MpiStack stack{.name = "a", .kind = MpiKind::openmpi, .prefix = "/a", .pmi = "pmix_v4"};
    const auto outcome = [&](const StepFacts& step) {
        const auto choice = choose_pmi(stack, step);
        return choice.pmi + (choice.warning.empty() ? "" : ", warned");
    };
    constexpr auto openmpi = MpiFamily::openmpi;
    constexpr auto mpich = MpiFamily::mpich;
    CHECK(outcome({}) == "pmix_v4");
    CHECK(outcome({.linked = openmpi}) == "pmix_v4");
    CHECK(outcome({.linked = mpich}) == "pmi2, warned");
    CHECK(outcome({.own = OwnMpi{MpiKind::mpich}}) == "pmi2");
    CHECK(outcome({.linked = mpich, .own = OwnMpi{}}) == "pmi2");
    CHECK(outcome({.linked = openmpi, .own = OwnMpi{MpiKind::mpich}}) == "pmix_v4");
    CHECK(outcome({.command = "/b/hydra_pmi_proxy"}) == "pmi2");
    CHECK(outcome({.linked = openmpi, .users_pmi = "pmi2"}) == "pmi2, warned");
    CHECK(outcome({.linked = mpich, .users_pmi = "pmix"}) == "pmix, warned");
    CHECK(outcome({.linked = mpich, .own = OwnMpi{MpiKind::intel}, .users_pmi = "pmix"}) == "pmix");
    CHECK(outcome({.linked = mpich, .users_pmi = "none"}) == "none");
}

TEST_CASE("a library's name tells its family") {
    CHECK(family_of_library("libmpi.so.40") == MpiFamily::openmpi);
    CHECK(family_of_library("libmpi_mpifh.so.40") == MpiFamily::openmpi);
    CHECK(family_of_library("libmpi.so.12") == MpiFamily::mpich);
    CHECK(family_of_library("libmpichfort.so.12") == MpiFamily::mpich);
    CHECK(!family_of_library("libmpfr.so.6"));
}

TEST_CASE("Open MPI leaves ranks of several CPUs unbound, unless the user binds them") {
    for (const auto* line : {"./app", "-n 2 --map-by node ./app", "--map-by ppr:2:node ./core"}) {
        CHECK(after_mpirun(line)[binding] == "none");
    }
    Environment from_site;
    apply_edits({{EnvironmentEdit::Kind::suggest, binding, "none"}}, from_site);
    for (const auto* line : {"--map-by slot:PE=2 ./app", "--map-by=node:pe=1 ./app",
                             "-map-by ppr:1:socket ./app", "--bind-to core ./app", "-rf ranks a",
                             "--mca rmaps_base_mapping_policy slot:PE=2 ./app"}) {
        CAPTURE(line);
        CHECK(!after_mpirun(line).contains(binding));
        CHECK(!after_mpirun(line, from_site).contains(binding));
    }
    CHECK(!after_mpirun("a", {{"SLURM_CPUS_PER_TASK", "1"}}).contains(binding));
    CHECK(!after_mpirun("a", {{"OMPI_MCA_rmaps_base_mapping_policy", "core"}}).contains(binding));
    CHECK(after_mpirun("--map-by core a", {{binding, "numa"}})[binding] == "numa");
}

TEST_CASE("a binding in the user's parameter file counts, however the file was saved") {
    const auto with = [](const char* text) {
        return after_mpirun("./app", {}, {{"/h/.prte/mca-params.conf", text}}).contains(binding);
    };
    CHECK(!with("hwloc_default_binding_policy = core"));
    CHECK(!with("\xef\xbb\xbfrmaps_default_mapping_policy\t= \"slot:PE=2\"\r\n\r\n"));
    CHECK(with("# hwloc_default_binding_policy = core\n"));
}

TEST_CASE("Open MPI starts its own node's ranks in a step, where that changes nothing else") {
    const Environment files{{"Hosts", "n1 slots=2\r\nn2\r\n"}, {"local", "localhost\nn2\n"}};
    for (const auto* line : {"./app", "-H n1:2,n2 ./app", "--hostfile Hosts ./app"}) {
        CHECK(after_mpirun(line, {}, files)[own_node] == "1");
    }
    for (const auto* line : {"-H localhost a", "--host n1.example.org a", "--machinefile local a",
                             "--app file", "--mca ras_base_launch_orted_on_hn 0 a"}) {
        CAPTURE(line);
        CHECK(!after_mpirun(line, {}, files).contains(own_node));
    }
    CHECK(!after_mpirun("./app", {{"SLURM_STEP_ID", "0"}}).contains(own_node));
    CHECK(after_mpirun("./app", {{"SLURM_STEP_ID", "4294967290"}}).contains(own_node));
}

TEST_CASE("a signal goes to each rank, and to no launcher and no child of a rank") {
    using Ids = std::vector<pid_t>;
    CHECK(signalled({{2, 1, "prted"},
                     {3, 2, "prted"},
                     {4, 3, "app"},
                     {5, 3, "sh"},
                     {6, 5, "app"},
                     {7, 3, "ssh"},
                     {8, 7, "srun"},
                     {9, 0, "app"}}) == Ids{4, 5});
    CHECK(signalled({{2, 1, "bash"},
                     {3, 2, "hydra_bstrap_pr"},
                     {4, 3, "hydra_pmi_proxy"},
                     {5, 4, "app"}}) == Ids{5});
    CHECK(signalled({{2, 1, "bash"}, {3, 2, "srun"}, {4, 3, "srun"}}).empty());
    CHECK(signalled({{2, 1, "app"}, {3, 2, "helper"}, {4, 1, "daemon"}}) == Ids{2});
    CHECK(signalled({{2, 1, "app"}, {1, 2, "app"}}) == Ids{2});
}

TEST_CASE("Intel MPI gets Slurm's PMI library under pmi2 on nodes with unlike numbers of tasks") {
    const auto library = [](const char* pmi, const char* counts, Environment environment = {}) {
        environment.insert({{"SLURM_MPI_TYPE", pmi}, {"SLURM_STEP_TASKS_PER_NODE", counts}});
        choose_pmi_library(environment);
        return environment["I_MPI_PMI_LIBRARY"];
    };
    CHECK(library("pmi2", "2,1(x3)") == "libpmi2.so.0");
    CHECK(library("pmi2", "2,1(x3)", {{"I_MPI_PMI_LIBRARY", "own.so"}}) == "own.so");
    CHECK(library("pmi2", "2(x4)").empty());
    CHECK(library("pmix", "2,1(x3)").empty());
}
