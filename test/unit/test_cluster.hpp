// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>

#include "schedule/admission.hpp"
#include "test_site.hpp"

namespace espalier::testing {

// Nodes n0 to n3 of 8 cores and 8000 MB, in pairs on leaves A and B under T, in the partitions of
// TestSite. Change `facts` before the first use.
class TestCluster {
public:
    explicit TestCluster(std::string policy = "") : policy_(std::move(policy)) {
        facts.inventory = site_;
        facts.node = [](NodeId id) {
            return NodeSpec{.id = id, .cpus = 8, .memory_mb = 8000, .features = ""};
        };
        for (const auto& [name, nodes] : site_.partitions) facts.partitions[name] = {};
        facts.topologies = {{.switches = {{"A", {NodeId{0}, NodeId{1}}, {}},
                                          {"B", {NodeId{2}, NodeId{3}}, {}},
                                          {"T", {}, {0, 1}}}}};
    }

    const Cluster& operator*() {
        if (!cluster_) cluster_ = std::make_unique<Cluster>(facts, value_of(site_.parse(policy_)));
        return *cluster_;
    }

    JobRecord record(const TypedOptions& options) {
        JobRecord read;
        if (const auto done = read_options(options, (**this).policy.levels, read); !done)
            FAIL(done.error().message);
        return read;
    }

    ClusterFacts facts;

private:
    TestSite site_{std::vector(4, machine(2, 4))};
    std::string policy_;
    std::unique_ptr<Cluster> cluster_;
};

inline Applicant applicant(const JobSpec& job, std::vector<std::string> partitions = {"one"}) {
    return {.partitions = std::move(partitions), .spec = [job](const Terms&) { return job; }};
}

}  // namespace espalier::testing
