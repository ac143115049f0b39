// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <random>

#include "brute_force.hpp"
#include "catch.hpp"
#include "topology/shortfall.hpp"
#include "topology/tree_order.hpp"

using namespace espalier;
using test::BruteForce;

namespace {

enum class Kind { nodes, cpus, nodes_and_cpus, range, gpus, gpus_and_cpus, everything };

struct Case {
    std::vector<SwitchSpec> specs;
    std::vector<Candidate> candidates;
    Request request;
    SolverOptions options;
};

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    Case next(Kind kind, bool overlapping) {
        Case made;
        const auto nodes = between(3, 13);
        made.specs = fabric(nodes, overlapping);
        made.candidates = candidates(nodes);
        made.request = request(kind, made.candidates);
        made.options.weights_first = chance(2);
        if (chance(2)) made.options.plain_steps_per_cell = 0;
        if (chance(5)) made.options.max_level = between(1, 3);
        made.options.range_stays_light = chance(2);
        return made;
    }

    // Mostly for a count that they can meet.
    void add_slices(Case& given) {
        auto& slices = given.options.slices;
        slices = {{.nodes = between(1, 3), .level = chance(4) ? 2U : 1U}};
        while (slices.size() < 3 && chance(3)) {
            slices.insert(slices.begin(), {.nodes = slices[0].nodes * between(1, 2),
                                           .level = slices[0].level + between(1, 2)});
        }
        auto& request = given.request;
        if (request.min_nodes != request.max_nodes || chance(10)) return;
        const auto count = std::max(request.min_nodes / slices[0].nodes, 1U) * slices[0].nodes;
        request.cpus = request.cpus * count / request.min_nodes;
        request.min_nodes = request.max_nodes = count;
    }

private:
    // Not std::uniform_int_distribution, whose numbers differ between libraries.
    std::uint32_t between(std::uint32_t low, std::uint32_t high) {
        return low + random_() % (std::max(low, high) - low + 1);
    }

    bool chance(std::uint32_t one_in) { return between(1, one_in) == 1; }

    // Uneven depths, twin switches, and sometimes no common root.
    std::vector<SwitchSpec> fabric(std::uint32_t nodes, bool overlapping) {
        std::vector<SwitchSpec> specs;
        std::vector<std::vector<std::size_t>> roots;  // each with its twin, if it has one
        const auto add = [&](const SwitchSpec& spec) {
            roots.emplace_back();
            for (int copies = chance(6) ? 2 : 1; copies > 0; --copies) {
                roots.back().push_back(specs.size());
                specs.push_back(spec);
            }
        };
        const auto leaf_size = chance(3) ? between(1, 3) : 0;
        for (std::uint32_t node = 0; node < nodes;) {
            SwitchSpec leaf;
            for (auto size = leaf_size > 0 ? leaf_size : between(1, 4); size > 0 && node < nodes;
                 --size) {
                leaf.nodes.push_back(NodeId{node++});
            }
            if (overlapping && chance(2)) leaf.nodes.push_back(NodeId{between(0, nodes - 1)});
            add(leaf);
        }
        while (roots.size() > 1 && !chance(15)) {
            SwitchSpec parent;
            for (auto size = between(1, 4); size > 0 && !roots.empty(); --size) {
                const auto child = roots.begin() + (chance(4) ? between(0, roots.size() - 1) : 0);
                parent.children.insert(parent.children.end(), child->begin(), child->end());
                roots.erase(child);
            }
            if (overlapping && chance(2)) parent.children.push_back(between(0, specs.size() - 1));
            add(parent);
        }
        return specs;
    }

    std::vector<Candidate> candidates(std::uint32_t nodes) {
        const auto variety = chance(4) ? 0 : between(1, 11);  // equal nodes make equal switches
        const auto weights = chance(2) ? 1 : between(2, 40);
        const bool tiers = chance(5);
        const bool required = chance(4);
        const bool gpus = chance(2);
        std::vector<Candidate> made;
        for (std::uint32_t node = 0; node < nodes; ++node) {
            if (node > 0 && variety > 0 && chance(8)) continue;
            const auto cpus = between(12 - variety, 12);
            made.push_back({.node = NodeId{node},
                            .cpus = cpus,
                            .gpus = between(1, variety / 2),
                            .required = required && chance(6),
                            .tier = tiers ? between(0, 2) : 0,
                            .weight = between(1, weights),
                            .cores = cpus + between(0, variety / 3),
                            .spare_gpus = between(0, variety / 4),
                            .free_cpus = cpus,
                            .idle = cpus == 12,
                            .idle_gpus = gpus ? between(0, 4) : 0});
        }
        return made;
    }

    // Sized on a random subset, so that the demands are tight together.
    Request request(Kind kind, const std::vector<Candidate>& candidates) {
        std::uint32_t nodes = 0, cpus = 0, gpus = 0;
        const auto one_in = between(1, 4);
        for (const auto& node : candidates) {
            if (chance(one_in + 1) == (one_in == 4) && nodes > 0) continue;
            ++nodes;
            cpus += node.cpus;
            gpus += node.gpus;
        }
        Request made{.exclusive = chance(3)};
        if (kind == Kind::nodes || kind == Kind::nodes_and_cpus) {
            made.min_nodes = made.max_nodes = nodes;
        }
        if (kind == Kind::range || kind == Kind::everything) {
            made.min_nodes = between(1, nodes);
            made.max_nodes = nodes + between(0, 1);
            made.count = static_cast<Request::Count>(between(0, 2));
        }
        if (kind != Kind::nodes && kind != Kind::gpus) made.cpus = between(cpus * 3 / 4, cpus + 3);
        if (kind >= Kind::gpus) made.gpus = between(gpus * 3 / 4, gpus + 1);
        return made;
    }

    std::mt19937 random_;
};

// The sanitizers make each case some twenty times slower, and need fewer to reach all the code.
#ifdef __SANITIZE_ADDRESS__
constexpr unsigned seeds = 900;
#else
constexpr unsigned seeds = 3000;
#endif

// Checks that the solver's set is allowed and best in the first `parts(best)` numbers of the cost.
// Returns the placement.
std::optional<Placement> check_against_brute_force(const Case& given, auto parts) {
    const auto fabric = Fabric::build(given.specs).value();
    auto placement = place(fabric, given.candidates, given.request, given.options);
    const BruteForce brute(given.specs, given.candidates, given.request, given.options);
    auto best = brute.best().value_or(BruteForce::Cost{});
    REQUIRE(placement.has_value() == !best.empty());
    if (given.options.slices.empty()) {
        REQUIRE(find_shortfall(fabric, given.candidates, given.request, given.options.max_level)
                    .has_value() == best.empty());
    }
    if (!placement) return placement;
    auto got = brute.cost_of(placement->nodes).value_or(BruteForce::Cost{});
    REQUIRE(!got.empty());
    REQUIRE(fabric[placement->top].level == best[0]);
    got.resize(parts(best));
    best.resize(got.size());
    REQUIRE(got == best);
    return placement;
}

// Runs `check` on seeded cases of every kind, and returns how many it said yes to.
unsigned for_each_case(unsigned count, bool overlapping, auto check) {
    unsigned yes = 0;
    for (int kind = 0; kind <= static_cast<int>(Kind::everything); ++kind) {
        for (unsigned seed = 0; seed < count; ++seed) {
            CAPTURE(kind, seed);
            yes += check(Generator(seed * 7 + kind).next(static_cast<Kind>(kind), overlapping));
        }
    }
    return yes;
}

Case with_slices(Case given) {
    Generator(given.candidates.size() + 16 * given.specs.size() + 256 * given.request.cpus +
              given.candidates.back().weight)
        .add_slices(given);
    return given;
}

// Balance keeps the count that the job would have without.
Case with_the_count_of_its_best_set(Case given) {
    const auto best =
        place(Fabric::build(given.specs).value(), given.candidates, given.request, given.options);
    if (best) given.request.min_nodes = given.request.max_nodes = best->nodes.size();
    return given;
}

const auto whole_cost = [](const BruteForce::Cost& cost) { return cost.size(); };
const auto level_only = [](const BruteForce::Cost&) { return 1; };

}  // namespace

TEST_CASE("every kind of request gets the set that brute force finds best") {
    const auto placed = for_each_case(seeds, false, [](const Case& given) {
        const auto placement = check_against_brute_force(given, whole_cost);
        REQUIRE((!placement || placement->exact));
        return placement.has_value();
    });
    CHECK(placed > 3 * seeds);
}

TEST_CASE("the level is exact where switches overlap in part") {
    const auto placed = for_each_case(seeds / 3, true, [](const Case& given) {
        return check_against_brute_force(given, level_only).has_value();
    });
    CHECK(placed > seeds);
}

TEST_CASE("asking only for the level gives a valid set on that level") {
    const auto placed = for_each_case(seeds / 3, false, [](Case given) {
        given.options.level_only = true;
        return check_against_brute_force(given, level_only).has_value();
    });
    CHECK(placed > seeds);
}

TEST_CASE("past the bound on steps the set is valid, its level exact, and it says so") {
    const auto inexact = for_each_case(seeds / 3, false, [](Case given) {
        given.options.max_steps = 2 * given.candidates.size() * (given.request.cpus % 4);
        const auto placement = check_against_brute_force(given, level_only);
        if (placement && placement->exact) check_against_brute_force(given, whole_cost);
        return placement && !placement->exact;
    });
    CHECK(inexact > seeds / 3);
}

TEST_CASE("the order of the candidates does not change the choice") {
    for_each_case(seeds / 10, false, [](Case given) {
        const auto fabric = Fabric::build(given.specs).value();
        const auto nodes = [&] {
            return place(fabric, given.candidates, given.request, given.options)
                .value_or(Placement{})
                .nodes;
        };
        const auto forwards = nodes();
        std::ranges::reverse(given.candidates);
        REQUIRE(forwards == nodes());
        return true;
    });
}

TEST_CASE("a job with slices gets the set that brute force finds best") {
    unsigned changed = 0;
    const auto placed = for_each_case(seeds / 3, false, [&](const Case& plain) {
        const auto placement = check_against_brute_force(with_slices(plain), whole_cost);
        REQUIRE((!placement || placement->exact));
        const auto without = place(Fabric::build(plain.specs).value(), plain.candidates,
                                   with_slices(plain).request, plain.options);
        changed += placement && without && placement->nodes != without->nodes;
        return placement.has_value();
    });
    CHECK(placed > seeds / 2);
    CHECK(changed > seeds / 10);
}

TEST_CASE("a balanced job gets the set that brute force finds best, with slices or without") {
    const auto changed = for_each_case(seeds / 3, false, [](const Case& plain) {
        auto free = plain.specs.size() % 3 == 0 ? with_slices(plain) : plain;
        const auto fabric = Fabric::build(free.specs).value();
        const auto without = place(fabric, free.candidates, free.request, free.options);
        auto fixed = with_the_count_of_its_best_set(free);
        fixed.options.balance = free.options.balance = true;
        const auto placement = check_against_brute_force(fixed, whole_cost);
        if (!placement || !without) return false;
        REQUIRE(placement->exact);
        REQUIRE(place(fabric, free.candidates, free.request, free.options)
                    .value_or(Placement{})
                    .nodes == placement->nodes);
        return placement->nodes != without->nodes;
    });
    CHECK(changed > seeds / 20);
}

TEST_CASE("slices hold, on the lowest level, past the bound on steps and for the level alone") {
    const auto inexact = for_each_case(seeds / 6, false, [](const Case& plain) {
        auto given = with_the_count_of_its_best_set(with_slices(plain));
        given.options.balance = given.specs.size() % 2 == 0;
        given.options.level_only = given.specs.size() % 3 == 0;
        given.options.max_steps = given.request.cpus % 2;
        const auto placement = check_against_brute_force(given, level_only);
        if (placement && placement->exact && !given.options.level_only)
            check_against_brute_force(given, whole_cost);
        return placement && !placement->exact;
    });
    CHECK(inexact > seeds / 20);
}

TEST_CASE("slices hold where switches overlap in part") {
    const auto placed = for_each_case(seeds / 6, true, [](const Case& plain) {
        auto given = with_slices(plain);
        given.request.count = Request::Count::cheapest;
        given.options.weights_first = false;
        for (auto& node : given.candidates) node.tier = 0;
        const BruteForce brute(given.specs, given.candidates, given.request, given.options);
        given.options.balance = given.specs.size() % 2 == 0;
        const auto placement = place(Fabric::build(given.specs).value(), given.candidates,
                                     given.request, given.options);
        REQUIRE((!placement || brute.cost_of(placement->nodes)));
        return placement.has_value();
    });
    CHECK(placed > seeds / 4);
}

TEST_CASE("in tree order each switch's nodes are consecutive, and the first node leads") {
    for_each_case(seeds / 10, false, [](const Case& given) {
        const auto fabric = Fabric::build(given.specs).value();
        std::vector<NodeId> nodes;
        for (const auto& node : given.candidates) nodes.push_back(node.node);
        const auto first = nodes[given.request.cpus % nodes.size()];
        const auto order = tree_order(fabric, nodes, first);
        REQUIRE(std::ranges::is_permutation(order, nodes));
        REQUIRE(order.front() == first);
        if (!fabric.footprint(nodes)) return false;
        for (const auto& each : fabric.switches()) {
            const auto is_under = [&](NodeId node) {
                return std::ranges::binary_search(each.nodes, node);
            };
            const auto run = std::ranges::find_if(order, is_under);
            REQUIRE(
                std::none_of(std::find_if_not(run, order.end(), is_under), order.end(), is_under));
        }
        return true;
    });
}
