// SPDX-License-Identifier: GPL-2.0-or-later
// What a watcher knows of its run, its steps and its user's other jobs.

#include <thread>

#include "catch.hpp"
#include "enforce/channel.hpp"
#include "enforce/presence.hpp"
#include "enforce/slurm_calls.hpp"
#include "scratch.hpp"
#include "slurm/client/job_parts.hpp"

using namespace espalier;
using namespace espalier::enforce;

TEST_CASE("a run is replaced once its job has restarted, or has lost the node") {
    const MemoryRun second{.restarts = 1};
    JobPart job;
    job.restarts = 1;
    CHECK(standing_of(job, second, true) == Standing::running);
    CHECK(standing_of(job, second, false) == Standing::replaced);
    CHECK(standing_of(job, MemoryRun{}, true) == Standing::replaced);
    CHECK(standing_of(job, std::nullopt, true) == Standing::running);
    job.has_ended = true;
    CHECK(standing_of(job, second, false) == Standing::ended);
    CHECK(standing_of(job, MemoryRun{}, false) == Standing::replaced);
}

TEST_CASE("a step's own option wins over its job's, and a job ends with its script") {
    CHECK(ended_by_kill({.id = "0"}, {.on_oom = OnOom::step}) == OnOom::step);
    CHECK(ended_by_kill({.id = "batch"}, {.on_oom = OnOom::step}) == OnOom::job);
    CHECK(ended_by_kill({.id = "0", .on_oom = OnOom::task}, {.on_oom = OnOom::job}) == OnOom::task);
}

TEST_CASE("a request keeps its first byte, and reads back") {
    const WatcherRequest start{.step = {.id = "3", .on_oom = OnOom::step, .slurm_ends_it = true}};
    CHECK(encode_request(start).front() == 's');
    CHECK(decode_request(encode_request(start) + " later=1") == start);
    CHECK(decode_request("s") == WatcherRequest{});
    CHECK(encode_request({.kind = WatcherRequest::Kind::script_exited}) == "b");
}

TEST_CASE("leftovers count from the first of the cleaning jobs that follow without a break") {
    const testing::Scratch root;
    const auto start = [&](bool cleans) {
        // Longer than a tick of the kernel's clock.
        std::this_thread::sleep_for(std::chrono::milliseconds(25));
        return declare_presence(root.folder, 7, cleans).value();
    };
    const auto since = [](const Descriptor& job) {
        const auto time = start_of_leftovers(job.get()).value();
        return std::pair(time.tv_sec, time.tv_nsec);
    };
    const auto plain = start(false);
    CHECK(!start_of_leftovers(plain.get()));
    auto cleaning = start(true);
    const auto first = since(cleaning);
    cleaning = start(true);
    CHECK(since(cleaning) == first);
    cleaning = Descriptor();
    CHECK(since(start(true)) > first);
}
