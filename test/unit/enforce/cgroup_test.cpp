// SPDX-License-Identifier: GPL-2.0-or-later
#include <fstream>

#include "catch.hpp"
#include "enforce/kernel_log.hpp"
#include "enforce/messages.hpp"
#include "scratch.hpp"

using namespace espalier;
using namespace espalier::enforce;

namespace {

constexpr Bytes megabyte = Bytes{1} << 20;

void write(const Cgroup& group, const char* file, const std::string& text) {
    std::filesystem::create_directories(group.folder());
    std::ofstream(group.folder() / file) << text << '\n';
}

void set_memory(const Cgroup& group, Bytes limit_mb, Bytes peak_mb) {
    const bool v1 = group.version() == CgroupVersion::v1;
    write(group, v1 ? "memory.limit_in_bytes" : "memory.max", std::to_string(limit_mb * megabyte));
    write(group, v1 ? "memory.max_usage_in_bytes" : "memory.peak",
          std::to_string(peak_mb * megabyte));
}

}  // namespace

TEST_CASE("a job's cgroup is found from its extern step, on either version") {
    const auto v1 = job_cgroup_of(
        "9:freezer:/x\n5:cpu,memory:/slurm/uid_7/job_3/step_extern\n0::/other\n", "/m");
    REQUIRE(v1);
    CHECK(v1->version() == CgroupVersion::v1);
    CHECK(v1->folder() == "/m/slurm/uid_7/job_3");
    const auto v2 =
        job_cgroup_of("0::/system.slice/slurmstepd.scope/job_3/step_extern/slurm\n", "/m");
    REQUIRE(v2);
    CHECK(v2->version() == CgroupVersion::v2);
    CHECK(v2->folder() == "/m/system.slice/slurmstepd.scope/job_3");
    CHECK(!job_cgroup_of("0::/system.slice/slurmd.service\n", "/m"));
}

TEST_CASE("a kill is put down to the step's limit, the job's, or the node") {
    const testing::Scratch root;
    const Cgroup job(GENERATE(CgroupVersion::v1, CgroupVersion::v2), root.folder, "/job_1");
    write(job.child("step_0"), "cgroup.procs", "");
    const auto step = steps_of(job).at(0);
    const auto hit = [&](Bytes step_limit, Bytes step_peak, Bytes job_peak) {
        set_memory(step.limited, step_limit, step_peak);
        set_memory(job, 1000, job_peak);
        return diagnose("n1", job, step, OnOom::task).hit;
    };
    CHECK(hit(200, 200, 300) == OomFact::Hit::step);
    CHECK(hit(800, 400, 1000) == OomFact::Hit::job);
    CHECK(hit(1000, 1000, 1000) == OomFact::Hit::job);
    CHECK(hit(800, 400, 500) == OomFact::Hit::node);
}

TEST_CASE("file cache is not held memory") {
    const testing::Scratch root;
    const Cgroup job(CgroupVersion::v2, root.folder, "/job_1");
    write(job, "memory.stat", "inactive_anon 10\nactive_anon 5\ninactive_file 900\nunevictable 1");
    CHECK(job.held() == 16);
}

TEST_CASE("the kernel's log names the victims of this job only") {
    const auto kill = [](const std::string& job, const std::string& pid) {
        return "6,1,1,-;oom-kill:constraint=CONSTRAINT_MEMCG,task_memcg=/" + job +
               "/step_0,task=a b,pid=" + pid +
               ",uid=7\n3,2,1,-;Memory cgroup out of memory: Killed process " + pid +
               " (a b) total-vm:9kB, anon-rss:2048kB, file-rss:1024kB, shmem-rss:0kB\n";
    };
    const auto victims = victims_in(kill("job_12", "50") + kill("job_1", "51"), "/job_1");
    REQUIRE(victims.size() == 1);
    CHECK(victims[0].pid == 51);
    CHECK(victims[0].name == "a b");
    CHECK(victims[0].resident == 3 * megabyte);
}

TEST_CASE("a process's name stays text in the explanation") {
    const auto lines =
        explain_kill({"n1", "0", OomFact::Hit::job, 200, 200, OnOom::job},
                     {{{9, "\x1b[2J\nx", megabyte}}}, {.request_mb = 200, .node_mb = 300});
    for (const auto& line : lines) CHECK(line.find_first_of("\x1b\n") == line.npos);
    CHECK(lines.at(2).find("--mem=300M") != std::string::npos);
}
