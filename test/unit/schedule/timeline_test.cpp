// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <numeric>
#include <random>

#include "checks.hpp"
#include "schedule/timeline/planning.hpp"

using namespace espalier;

namespace {

constexpr std::uint32_t node_count = 12;
constexpr std::uint32_t cores = 4;
constexpr std::time_t minute = 60;

// Four leaves of three nodes, in two pods.
const Fabric& fabric() {
    static const auto built = [] {
        std::vector<SwitchSpec> specs(7);
        for (std::uint32_t node = 0; node < node_count; ++node)
            specs[node / 3].nodes.push_back(NodeId{node});
        for (std::size_t child = 0; child < 6; ++child)
            specs[4 + child / 2].children.push_back(child);
        return Fabric::build(specs).value();
    }();
    return built;
}

struct Running {
    std::time_t end = 0;
    std::vector<std::uint32_t> nodes;
    std::uint32_t cores_each = cores;
};

// A job's id is its position.
struct World {
    std::vector<Running> jobs;
    Request request;
    unsigned span = unlimited;
    std::vector<std::uint32_t> preemptable = {};
    std::uint64_t offered = (1U << node_count) - 1;
    std::uint32_t cpu_unit = 1;
    std::optional<std::uint32_t> required = {};
};

class Planner {
public:
    explicit Planner(World given)
        : world_(std::move(given)),
          free_(node_count, cores),
          prospect_(present(), world_.preemptable, timeline()),
          search_(prospect_, [this](std::uint32_t job, auto& changes) { leave(job, changes); },
                  {.words = {&world_.offered, 1}}, fabric(),
                  {.request = world_.request, .required_nodes = world_.required ? 1U : 0U},
                  {.max_level = world_.span}) {}

    FitSearch& search() { return search_; }
    std::size_t jobs_looked_at() const { return looked_at_; }
    std::time_t end_at(std::size_t step) const {
        return step > prospect_.preemptable_count() ? prospect_.departure(step).end : 0;
    }

    // The minute of the start, or -1.
    std::time_t start(const LookAhead& look_ahead = {}) {
        const auto plan = plan_start(search_, look_ahead);
        return plan ? end_at(plan->step) / minute : -1;
    }

private:
    NodeForecast forecast_for(std::uint32_t node) const {
        const auto cpus = free_[node];
        return {.candidate = {.node = NodeId{node},
                              .cpus = cpus - cpus % world_.cpu_unit,
                              .required = world_.required == node},
                .most_cpus = cpus};
    }

    std::vector<NodeForecast> present() {
        for (const auto& job : world_.jobs) {
            for (const auto node : job.nodes) free_[node] -= job.cores_each;
        }
        std::vector<NodeForecast> nodes;
        for (std::uint32_t node = 0; node < node_count; ++node) {
            if (free_[node] > 0) nodes.push_back(forecast_for(node));
        }
        return nodes;
    }

    std::vector<Departure> timeline() const {
        std::vector<Departure> running;
        for (std::uint32_t id = 0; id < world_.jobs.size(); ++id)
            running.push_back({.job = id, .end = world_.jobs[id].end});
        return timeline_of(running);
    }

    void leave(std::uint32_t job, std::vector<NodeForecast>& changes) {
        ++looked_at_;
        for (const auto node : world_.jobs[job].nodes) {
            free_[node] += world_.jobs[job].cores_each;
            changes.push_back(forecast_for(node));
        }
    }

    World world_;
    std::vector<std::uint32_t> free_;
    std::size_t looked_at_ = 0;
    Prospect prospect_;
    FitSearch search_;
};

// One job on each node, which ends at that minute; 0 is an idle node.
std::vector<Running> ending_at(const std::vector<std::time_t>& minutes) {
    std::vector<Running> jobs;
    for (std::uint32_t node = 0; node < minutes.size(); ++node) {
        if (minutes[node] > 0) jobs.push_back({.end = minutes[node] * minute, .nodes = {node}});
    }
    return jobs;
}

constexpr Request two_nodes{.min_nodes = 2, .max_nodes = 2, .cpus = 2 * cores};

World drawn_world(std::mt19937& draw) {
    World world;
    std::vector<std::uint32_t> free(node_count, cores);
    for (int tries = 0; tries < 25; ++tries) {
        Running job{.end = static_cast<std::time_t>(1 + draw() % 300) * 20,
                    .nodes = {},
                    .cores_each = static_cast<std::uint32_t>(1 + draw() % cores)};
        for (std::uint32_t node = 0; node < node_count; ++node) {
            if (draw() % 5 > 0 || free[node] < job.cores_each) continue;
            free[node] -= job.cores_each;
            job.nodes.push_back(node);
        }
        world.jobs.push_back(job);
    }
    const auto nodes = static_cast<std::uint32_t>(1 + draw() % 5);
    world.request = {.min_nodes = draw() % 2 > 0 ? nodes : 1,
                     .max_nodes = draw() % 2 > 0 ? nodes : unlimited,
                     .cpus = static_cast<std::uint32_t>(nodes + draw() % (3UL * nodes + 1))};
    world.span = draw() % 2 > 0 ? unlimited : 1 + draw() % 2;
    world.offered &= ~(1U << draw() % node_count);
    return world;
}

// By the solver alone, with no timeline.
std::optional<unsigned> level_when(const World& world, std::time_t time) {
    std::vector<Candidate> nodes;
    for (std::uint32_t node = 0; node < node_count; ++node) {
        auto free = cores;
        for (const auto& job : world.jobs) {
            if (job.end > time) free -= job.cores_each * std::ranges::count(job.nodes, node);
        }
        if (free > 0 && (world.offered >> node & 1) != 0)
            nodes.push_back({.node = NodeId{node}, .cpus = free});
    }
    const auto placement = place(fabric(), nodes, world.request, {.max_level = world.span});
    return placement ? std::optional(fabric()[placement->top].level) : std::nullopt;
}

}  // namespace

TEST_CASE("a job is planned for the end that makes room for it", "[timeline]") {
    const auto jobs = ending_at({10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120});
    Planner planner({.jobs = jobs, .request = two_nodes});
    CHECK(planner.start() == 20);
    CHECK(planner.jobs_looked_at() < jobs.size() / 2);
    CHECK(Planner({.jobs = jobs, .request = two_nodes, .offered = 0xff0}).start() == 60);
    CHECK(Planner({.jobs = jobs, .request = two_nodes, .required = 7}).start() == 80);
}

TEST_CASE("a plan waits within Slurm's window for a lower level, but no longer", "[timeline]") {
    // The window that takes in minute 50 reaches to minute 74.
    const auto start_if_leaf_is_free_at = [](std::time_t when) {
        const auto jobs = ending_at({10, when, 500, 50, 72, 500, 500, 500, 500, 500, 500, 500});
        return Planner({.jobs = jobs, .request = two_nodes}).start();
    };
    CHECK(start_if_leaf_is_free_at(60) == 60);
    CHECK(start_if_leaf_is_free_at(200) == 72);
    const auto jobs = ending_at({10, 200, 500, 50, 200, 500, 500, 500, 500, 500, 500, 500});
    CHECK(Planner({.jobs = jobs, .request = two_nodes}).start() == 50);
    CHECK(Planner({.jobs = jobs, .request = two_nodes, .span = 1}).start() == 200);
}

TEST_CASE("a plan does not wait for a lower level where Slurm might start sooner", "[timeline]") {
    const auto jobs = ending_at({10, 60, 500, 50, 500, 500, 500, 500, 500, 500, 500, 500});
    CHECK(Planner({.jobs = jobs, .request = two_nodes}).start({.plans_for_end_of_window = false}) ==
          50);
}

TEST_CASE("bf_window_linear makes the windows grow by that much", "[timeline]") {
    const auto jobs = ending_at({10, 60, 500, 50, 500, 500, 500, 500, 500, 500, 500, 500});
    CHECK(Planner({.jobs = jobs, .request = two_nodes}).start({.window_growth = minute}) == 50);
}

TEST_CASE("a plan keeps to the times that backfill asks about", "[timeline]") {
    const World world{.jobs = ending_at({0, 20, 30, 0, 50, 60, 70, 80, 90, 100, 110, 120}),
                      .request = {.min_nodes = 4, .max_nodes = 4}};
    CHECK(Planner(world).start({.until = 30 * minute}) == 30);
    Planner too_soon(world);
    CHECK(plan_start(too_soon.search(), {.until = 29 * minute}).error() == NoPlan::hopeless);
    CHECK(plan_start(too_soon.search(), {.waits = false}).error() == NoPlan::hopeless);

    Planner later(world);
    const auto plan = plan_start(later.search(), {.tests_present = false, .from = 65 * minute});
    CHECK(later.end_at(plan.value().step) == 60 * minute);
    CHECK_FALSE(plan.value().end_of_window);
}

TEST_CASE("the jobs that may be preempted leave first, and all at once", "[timeline]") {
    Planner planner({.jobs = ending_at(std::vector<std::time_t>(node_count, 100)),
                     .request = two_nodes,
                     .preemptable = {9, 0, 1}});
    const auto plan = plan_start(planner.search(), {}).value();
    CHECK(plan.step == 3);
    CHECK_FALSE(plan.end_of_window);
    CHECK(planner.search().jobs_ended(plan.step, std::array{NodeId{0}, NodeId{1}}).empty());
}

TEST_CASE("preemption is tried only under switches where it could make room", "[timeline]") {
    World world{.jobs = ending_at(std::vector<std::time_t>(node_count, 100)),
                .request = {.min_nodes = 3, .max_nodes = 3},
                .span = 1,
                .preemptable = {0, 1, 3, 4, 6, 7, 9, 10}};
    Planner hopeless(world);
    CHECK(count_to_preempt(hopeless.search()).error() == NoPlan::hopeless);

    world.preemptable.insert(world.preemptable.end(), {8, 2});
    Planner planner(world);
    CHECK(count_to_preempt(planner.search()).value() == 9);
    CHECK(planner.search().nodes_that_could_serve(9) ==
          std::vector{NodeId{6}, NodeId{7}, NodeId{8}});

    world.span = unlimited;
    CHECK(count_to_preempt(Planner(world).search()).value() == 3);
}

TEST_CASE("where Slurm counts more generously, the plan is left to it", "[timeline]") {
    World world{.jobs = ending_at({0, 0, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100}),
                .request = {.cpus = 8},
                .cpu_unit = 3};
    CHECK(plan_start(Planner(world).search(), {}).error() == NoPlan::unsure);
    CHECK(plan_start(Planner(world).search(), {.waits = false}).error() == NoPlan::unsure);
    world.span = 1;
    CHECK(Planner(world).start() == 100);
}

TEST_CASE("a plan is the earliest that is as low as any in Slurm's window", "[timeline]") {
    std::mt19937 draw(14);
    unsigned waited = 0;
    for (int round = 0; round < 300; ++round) {
        CAPTURE(round);
        const auto world = drawn_world(draw);
        Planner planner(world);
        const auto plan = plan_start(planner.search(), {});
        if (!plan) {
            const bool never_fits = !level_when(world, 1'000'000);
            CHECK((never_fits || plan.error() == NoPlan::unsure));
            continue;
        }
        const auto start = planner.end_at(plan->step);
        const auto level = level_when(world, start);
        REQUIRE(level);
        if (!plan->end_of_window) {
            CHECK(start == 0);
            continue;
        }
        ++waited;
        const auto window_ends = planner.end_at(plan->end_of_window.value_or(0));
        CHECK(start <= window_ends);
        CHECK(level == level_when(world, window_ends));
        CHECK(level_when(world, start - 1).value_or(unlimited) > level);
    }
    CHECK(waited > 100);
}
