// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <random>

#include "brute_force.hpp"
#include "catch.hpp"
#include "topology/shortfall.hpp"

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

constexpr unsigned seeds = 3000;

// Checks that the solver's set is allowed and best in the first `parts(best)` numbers of the cost.
// Returns the placement.
std::optional<Placement> check_against_brute_force(const Case& given, auto parts) {
    const auto fabric = Fabric::build(given.specs).value();
    auto placement = place(fabric, given.candidates, given.request, given.options);
    const BruteForce brute(given.specs, given.candidates, given.request, given.options);
    auto best = brute.best().value_or(BruteForce::Cost{});
    REQUIRE(placement.has_value() == !best.empty());
    REQUIRE(find_shortfall(fabric, given.candidates, given.request, given.options.max_level)
                .has_value() == best.empty());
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
