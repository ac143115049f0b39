// SPDX-License-Identifier: GPL-2.0-or-later
#include <random>

#include "catch.hpp"
#include "drawing.hpp"
#include "topology/shortfall.hpp"

using namespace espalier;
using test::cluster_from;
using test::draw;

namespace {

Request nodes(std::uint32_t count) {
    return {.min_nodes = count, .max_nodes = count, .exclusive = true};
}

Request tasks(std::uint32_t count) {
    return {.max_nodes = count, .cpus = count};
}

Request range(std::uint32_t low, std::uint32_t high, Request::Count count, std::uint32_t cpus = 0) {
    return {.min_nodes = low, .max_nodes = high, .count = count, .cpus = cpus};
}

std::vector<NodeId> ids(std::initializer_list<std::uint32_t> numbers) {
    std::vector<NodeId> made;
    for (const auto number : numbers) made.push_back(NodeId{number});
    return made;
}

std::string refusal(const char* drawing, const Request& request) {
    const auto cluster = cluster_from(drawing);
    const auto shortfall = find_shortfall(cluster.fabric, cluster.candidates, request, 1);
    return shortfall ? describe(*shortfall, cluster.fabric, "under one leaf") : "fits";
}

}  // namespace

TEST_CASE("placement keeps a job low in the switch tree") {
    struct Row {
        const char* behaviour;
        Request request;
        const char* free;
        const char* taken;
    };
    using enum Request::Count;
    // clang-format off
    const std::vector<Row> rows{
        {"full leaves under one switch", nodes(4),    "([8 8][8 0][8 8])([8 8][8 0][8 0])",
                                                      "([8 8][. .][8 8])([. .][. .][. .])"},
        {"fewest leaves", nodes(3),                   "([8 0][8 0][8 0])([8 8][8 0][8 0])",
                                                      "([. .][. .][. .])([8 8][8 .][. .])"},
        {"fewest nodes", tasks(8),                    "[1 1 8]",
                                                      "[. . 8]"},
        {"upper levels count before leaves", nodes(6), "([8][8][8])([8][8][8])([8 8])([8 8])([8 8])",
                                                       "([8][8][8])([8][8][8])([. .])([. .])([. .])"},
        {"nodes and CPUs at once", range(2, 2, most, 14), "[5 5 5][8 6 1]",
                                                          "[. . .][8 6 .]"},
        {"a range takes the most", range(2, 4, most), "([8 8][8 8])([8 8][8 0])",
                                                      "([8 8][8 8])([. .][. .])"},
        {"or the fewest", range(1, 4, fewest, 16),    "[4 4 4 4][8 0][8 0]",
                                                      "[. . . .][8 .][8 .]"},
        {"a tie goes to the fullest leaf", nodes(2),  "[8 8 8 8][8 8 8 0][8 8 0 0]",
                                                      "[. . . .][. . . .][8 8 . .]"},
        {"then to the fullest parent", nodes(2),      "([8 8][8 8])([8 8][8 0])",
                                                      "([. .][. .])([8 8][. .])"},
        {"a small job spares idle nodes", tasks(2),   "[8 0 0][8 5 3]",
                                                      "[. . .][. . 3]"},
        {"a job that is too large", tasks(17),        "[8][8]", "no fit"},
    };
    // clang-format on
    for (const auto& row : rows) {
        CAPTURE(row.behaviour);
        const auto cluster = cluster_from(row.free);
        CHECK(draw(row.free, place(cluster.fabric, cluster.candidates, row.request)) == row.taken);
    }
}

TEST_CASE("weights come before or after the switches, as the site says") {
    const char* free = "[8 8][8 8]";
    auto cluster = cluster_from(free);
    for (auto& node : cluster.candidates) node.weight = 1 + index_of(node.node) % 2;
    CHECK(draw(free, place(cluster.fabric, cluster.candidates, nodes(2))) == "[8 .][8 .]");
    CHECK(draw(free, place(cluster.fabric, cluster.candidates, nodes(2),
                           {.weights_first = false})) == "[8 8][. .]");
}

TEST_CASE("switches over the same nodes count as one") {
    const std::vector<SwitchSpec> specs{{"a0", ids({0, 1}), {}}, {"a1", ids({1, 0}), {}},
                                        {"b0", ids({2}), {}},    {"b1", ids({2}), {}},
                                        {"t0", {}, {0, 2}},      {"t1", {}, {1, 3}},
                                        {"unused", {}, {}}};
    const auto fabric = Fabric::build(specs).value();
    CHECK(fabric.switches().size() == 3);
    const auto footprint = fabric.footprint(ids({0, 1, 2})).value_or(Footprint{});
    CHECK(footprint.level == 2);
    CHECK(footprint.leaves == 2);
    CHECK(fabric[footprint.top].name == "t0");
    CHECK(!fabric.footprint(ids({0, 7})));
}

TEST_CASE("a cycle or an unknown child is an error that names the switch") {
    const std::vector<SwitchSpec> cycle{{"leaf", ids({0}), {}}, {"x", {}, {0, 2}}, {"y", {}, {1}}};
    CHECK(Fabric::build(cycle).error().starts_with("switch x is in or above a cycle"));
    const std::vector<SwitchSpec> dangling{{"x", {}, {5}}};
    CHECK(Fabric::build(dangling).error() == "switch x lists a switch that is not defined");
}

TEST_CASE("a refusal gives the request and the largest size that fits") {
    CHECK(refusal("[8 8][8 8 8]", nodes(3)) == "fits");
    CHECK(refusal("[8 8][8 8 8]", nodes(4)) ==
          "4 nodes do not fit under one leaf; the largest, s1, has 3 nodes for this job");
    CHECK(refusal("[8 8][4 4 4]", tasks(17)) ==
          "17 CPUs do not fit under one leaf; the largest, s0, has 16 CPUs for this job");
    CHECK(refusal("[8 6 6][8]", range(2, 2, Request::Count::most, 15)) ==
          "15 CPUs on 2 nodes do not fit under one leaf; the largest, s0, has 14 CPUs on 2 nodes "
          "for this job");
}

TEST_CASE("requests in nodes or CPUs alone stay exact on ten thousand nodes") {
    std::mt19937 random(1);
    const auto leaves_per_group = GENERATE(8, 512);
    std::string drawing;
    for (int leaf = 0; leaf < 512; ++leaf) {
        drawing += leaf % leaves_per_group == 0 ? "([" : "[";
        const auto load = random() % 90;
        for (int node = 0; node < 20; ++node) {
            drawing += static_cast<char>('0' + (random() % 100 < load ? random() % 8 : 8));
        }
        drawing += (leaf + 1) % leaves_per_group == 0 ? "])" : "]";
    }
    auto cluster = cluster_from(drawing);
    for (auto& node : cluster.candidates) node.weight = random() % 40;
    for (const auto& request : {nodes(30), nodes(5000), tasks(700), tasks(30000)}) {
        CAPTURE(leaves_per_group, request.min_nodes, request.cpus);
        const auto placement =
            place(cluster.fabric, cluster.candidates, request, {.weights_first = false})
                .value_or(Placement{.nodes = {}, .exact = false});
        CHECK(placement.exact);
        CHECK(placement.nodes.size() >= std::max(request.min_nodes, request.cpus / 8));
    }
}

TEST_CASE("among equal sets, a job keeps off idle GPUs or packs them") {
    const auto placed = [](const char* drawing, const std::vector<std::uint32_t>& idle_gpus,
                           const Request& request) {
        auto cluster = cluster_from(drawing);
        for (auto& node : cluster.candidates)
            node.gpus = node.idle_gpus = idle_gpus.at(index_of(node.node));
        return draw(drawing, place(cluster.fabric, cluster.candidates, request));
    };
    const Request one_gpu{.max_nodes = 1, .cpus = 1, .uses_gpus = true};
    CHECK(placed("[8 7 6]", {0, 0, 3}, tasks(6)) == "[. 7 .]");
    CHECK(placed("[6][8]", {3, 0}, tasks(6)) == "[.][8]");
    CHECK(placed("[4 5]", {3, 1}, one_gpu) == "[. 5]");
    CHECK(placed("[8 8 8]", {4, 2, 4}, {.max_nodes = 6, .gpus = 6}) == "[8 8 .]");
    // The leaf with fewer idle GPUs, though it has more free cores.
    CHECK(placed("[2 2][2 8]", {1, 4, 1, 2}, one_gpu) == "[. .][2 .]");
    // No tie: fewer nodes come first.
    CHECK(placed("[4 4 8]", {0, 0, 4}, tasks(8)) == "[. . 8]");
}
