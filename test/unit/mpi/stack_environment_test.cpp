// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/stack_environment.hpp"

#include "catch.hpp"
#include "mpi/own_mpi.hpp"
#include "mpi/program_files.hpp"
#include "scratch.hpp"

using namespace espalier;
namespace fs = std::filesystem;

namespace {

const MpiStack openmpi{.name = "a", .kind = MpiKind::openmpi, .prefix = "/a", .pmi = "pmix"};

Environment entered(const JobStack& given, Environment environment) {
    enter_stack(given, "/plugins", environment);
    return environment;
}

struct Installation : testing::Scratch {
    std::string bin = folder / "bin";

    void add(const std::string& name) const {
        fs::create_directory(bin);
        write("bin/" + name, "#!/bin/sh\n");
        fs::permissions(folder / "bin" / name, fs::perms::owner_all);
    }
};

}  // namespace

TEST_CASE("a stack leaves the user's own settings alone, and can be taken out again") {
    const Environment before{
        {"PATH", "/bin"}, {"SLURM_MPI_TYPE", "pmix_v4"}, {"BASH_ENV", "$HOME/env"}};
    auto environment = entered({.stack = openmpi}, before);
    CHECK(environment["PATH"] == "/plugins/mpi/launchers:/plugins/mpi/openmpi-front:/a/bin:/bin");
    CHECK(environment["SLURM_MPI_TYPE"] == "pmix_v4");
    CHECK(environment["ESPALIER_WAS_BASH_ENV"] == "$HOME/env");
    undo_edits(environment);
    CHECK(environment == before);
}

TEST_CASE("Lmod counts the stack among those who need a folder, until it is taken out") {
    const Environment before{{"PATH", "/a/bin:/bin"},
                             {"__LMOD_REF_COUNT_PATH", "/a/bin:1;/bin:1;odd"}};
    auto environment = entered({.stack = openmpi}, before);
    CHECK(environment["__LMOD_REF_COUNT_PATH"] == "/a/bin:2;/bin:1;odd");
    undo_edits(environment);
    CHECK(environment == before);
}

TEST_CASE("a shell in a job can change to another stack, and keeps the job's launchers") {
    const auto in_job = entered({.stack = openmpi}, {{"PATH", "/bin"}});
    auto shell = in_job;
    set_shell_up(&openmpi, "/plugins", shell);
    CHECK(shell == in_job);
    const MpiStack other{.name = "b", .kind = MpiKind::mpich, .prefix = "/b", .pmi = "pmi2"};
    set_shell_up(&other, "/plugins", shell);
    CHECK(shell["PATH"] == "/plugins/mpi/launchers:/b/bin:/bin");
    CHECK(shell["LD_LIBRARY_PATH"] == "/b/lib");
    CHECK(shell["ESPALIER_MPI_STACK"] == "none");
}

TEST_CASE("a job's stack reads back whole, and as asked for if an earlier release wrote it") {
    JobStack given{.stack = openmpi, .is_default = GENERATE(false, true)};
    given.stack.env = {{"default", "x=y"}};
    CHECK(decode_stack(encode_stack(given)) == given);
    CHECK(decode_stack("name=a\tkind=openmpi\tprefix=/a\tpmi=pmix") == JobStack{.stack = openmpi});
}

TEST_CASE_METHOD(Installation, "the user's own MPI wins over a default, and not over the option") {
    add("mpirun");
    const Environment before{{"PATH", bin + ":/usr/bin"}};
    auto yielded = entered({.stack = openmpi, .is_default = true}, before);
    CHECK(find_program("mpirun", yielded) == bin + "/mpirun");
    CHECK(yielded["PATH"] == "/plugins/mpi/launchers:" + before.at("PATH"));
    CHECK(yielded["ESPALIER_MPI_STACK"] == "none");
    CHECK(!yielded.contains("LD_LIBRARY_PATH"));
    CHECK(entered({.stack = openmpi}, before)["ESPALIER_MPI_STACK"] == "a");
    CHECK(entered({.stack = openmpi, .is_default = true},
                  {{"PATH", "/usr/bin"}})["ESPALIER_MPI_STACK"] == "a");
}

TEST_CASE_METHOD(Installation, "an MPI's kind is told from the files beside its mpirun") {
    const auto own = [&](const MpiStack& stack) {
        return find_own_mpi({{"PATH", bin}}, stack, "/plugins");
    };
    CHECK(!own(openmpi));
    add("mpirun");
    CHECK(own(openmpi) == OwnMpi{});
    add("hydra_pmi_proxy");
    CHECK(own(openmpi) == OwnMpi{MpiKind::mpich});
    add("hydra_bstrap_proxy");
    CHECK(own(openmpi) == OwnMpi{MpiKind::intel});
    CHECK(!own({.name = "b", .kind = MpiKind::intel, .prefix = folder, .pmi = "pmi2"}));
}

TEST_CASE_METHOD(Installation, "a file that is no whole program with MPI has no family") {
    add("script");
    CHECK(!linked_family(bin + "/script"));
    CHECK(!linked_family(bin));
    CHECK(!linked_family("/proc/self/exe"));
    fs::copy_file("/bin/sh", folder / "cut");
    for (const auto size : {2000U, 200U, 20U, 0U}) {
        fs::resize_file(folder / "cut", size);
        CHECK(!linked_family(folder / "cut"));
    }
}
