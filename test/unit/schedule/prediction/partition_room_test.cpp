// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/prediction/partition_room.hpp"

#include "bench.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

using Rooms = std::vector<Room>;

PartitionRoom room_of(Bench& bench, const char* partition = "two") {
    return room_in(*bench, bench.load(), partition);
}

}  // namespace

TEST_CASE("the largest job on a level has the room under one switch", "[partition room]") {
    Bench bench;
    CHECK(room_of(bench).largest == Rooms{{2, 16}, {4, 32}});
    bench.occupy(0, {0, 1, 2});
    bench.occupy(2, {0});
    CHECK(room_of(bench).largest == Rooms{{1, 15}, {2, 28}});
    CHECK(room_of(bench).free == Room{2, 28});
}

TEST_CASE("what is out of service, reserved or without memory is not free", "[partition room]") {
    Bench bench;
    bench.load().nodes[0].in_service = false;
    bench.load().reservations = {{.start = 0, .end = 100, .cores = {{NodeId{1}, {}}}},
                                 {.start = 3600, .end = 7200, .cores = {{NodeId{3}, {}}}}};
    bench.occupy(2, {0}, 8000);
    CHECK(room_of(bench).free == Room{1, 8});
}

TEST_CASE("each side of a pool has its own room", "[partition room]") {
    const std::string pools = "pools: [{name: a, cores: 1, partitions: [one]}]";
    Bench bench(pools);
    bench.occupy(0, (*bench).plan().divisions[0].shares[0].cores, 1, 0);
    CHECK(room_of(bench, "one").free == Room{3, 3});
    CHECK(room_of(bench, "two").free == Room{4, 28});
    Bench observing("mode: observe\n" + pools);
    CHECK(room_of(observing, "one").free == Room{4, 32});
}

TEST_CASE("running jobs count on the level of the switch above them", "[partition room]") {
    Bench bench;
    const auto run = [&](const char* partition, std::initializer_list<std::uint32_t> nodes) {
        RunningJob job{.partition = partition};
        for (const auto node : nodes) job.holdings.push_back({.node = NodeId{node}, .cores = {}});
        bench.load().attribute(job);
    };
    run("two", {0});
    run("two", {0, 1});
    run("two", {1, 2});
    run("two", {1, 2, 3});
    run("one", {0, 3});
    const auto levels = job_levels_in(*bench, bench.load(), "two");
    CHECK(levels.by_level == std::vector<LevelUse>{{1, 2}, {2, 5}});
    CHECK(levels.above_best == 1);
}

TEST_CASE("a cluster without a tree has free room but no levels", "[partition room]") {
    Bench bench;
    bench.facts.topologies = {{.is_flat = true}};
    CHECK(room_of(bench).free == Room{4, 32});
    CHECK(room_of(bench).largest.empty());
    CHECK(job_levels_in(*bench, bench.load(), "two").by_level.empty());
}
