// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <random>

#include "base/text.hpp"
#include "checks.hpp"
#include "policy/policy.hpp"
#include "reserve/plan.hpp"

namespace espalier::testing {

using Cores = std::vector<std::uint32_t>;

inline Machine machine(std::uint32_t sockets, std::uint32_t cores_per_socket,
                       Cores specialised = {}) {
    return {"", sockets, cores_per_socket, 1, 8000, std::move(specialised)};
}

// Nodes n0, n1, ..., all in partitions one, two and three. Hostlists are names joined by commas.
struct TestSite : Inventory {
    explicit TestSite(std::vector<Machine> machines = {machine(2, 4), machine(2, 4)}) {
        nodes = std::move(machines);
        for (std::uint32_t at = 0; at < nodes.size(); ++at) {
            nodes[at].name = std::string("n").append(std::to_string(at));
            for (const auto* name : {"one", "two", "three"}) partitions[name].push_back(NodeId{at});
        }
        gres_types = {"gpu", "nic"};
        known_nodes_in = [this](const std::string& list) {
            std::vector<NodeId> found;
            for (const auto name : split(list, ',')) {
                const auto node = std::ranges::find(nodes, name, &Machine::name);
                if (node != nodes.end()) found.push_back(static_cast<NodeId>(node - nodes.begin()));
            }
            return found;
        };
        nodes_in =
            [this](const std::string& list) -> tl::expected<std::vector<NodeId>, std::string> {
            auto found = known_nodes_in(list);
            if (found.size() == split(list, ',').size()) return found;
            return tl::unexpected("unknown node in " + list);
        };
        user_id = [](const std::string& name) {
            return name.starts_with("user") ? parse_digits<std::uint32_t>(name.substr(4))
                                            : std::nullopt;
        };
    }
    TestSite(const TestSite&) = delete;

    Site site() const {
        Site site{std::vector<std::string>{}, false, this};
        for (const auto& partition : partitions) site.partitions.value().push_back(partition.first);
        return site;
    }

    Result<Policy> parse(std::string_view text) const {
        return parse_policy(text, "espalier.yaml", site());
    }

    PoolPlan plan(const std::vector<PoolSpec>& pools) {
        problems.clear();
        return plan_pools(pools, *this, problems);
    }

    // The cores of the last pool on the first node.
    Cores cores_of(const std::vector<PoolSpec>& pools) {
        const auto laid = plan(pools);
        if (!problems.empty()) FAIL(problems.front().message);
        REQUIRE(laid.division_of(NodeId{0}) != nullptr);
        return laid.division_of(NodeId{0})->shares.back().cores;
    }

    std::vector<PoolProblem> problems;
};

// A pool with these keys, written as in a YAML flow map.
inline PoolSpec pool(const std::string& keys, const std::string& name = "p") {
    const auto text = "pools: [{on_request: true, name: " + name + ", " + keys + "}]";
    auto spec = value_of(parse_policy(text, "", {})).pools.at(0);
    spec.on_request = false;
    return spec;
}

inline PoolSpec pool(std::uint32_t cores) {
    PoolSpec spec;
    spec.cores = cores;
    return spec;
}

// The same numbers with any standard library.
struct Dice {
    std::mt19937 engine;
    std::uint32_t below(std::size_t limit) { return engine() % limit; }
};

}  // namespace espalier::testing
