// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/offers.hpp"

namespace espalier::controller {

Wants wants_of(const esp_request& asked) {
    const auto count = asked.wants_most_nodes     ? Request::Count::most
                       : asked.wants_fewest_nodes ? Request::Count::fewest
                                                  : Request::Count::cheapest;
    return {.request = {.min_nodes = asked.min_nodes,
                        .max_nodes = asked.max_nodes,
                        .count = count,
                        .cpus = asked.cpus,
                        .gpus = asked.gpus,
                        .exclusive = asked.exclusive,
                        .uses_gpus = asked.uses_gpus},
            .most_nodes = asked.most_nodes,
            .required_nodes = asked.required_nodes};
}

NodeForecast forecast_of(const esp_candidate& node) {
    return {.candidate = {.node = NodeId{node.node},
                          .cpus = node.cpus,
                          .gpus = node.gpus,
                          .required = node.required,
                          .tier = (node.must_boot ? 2U : 0U) + (node.outside_reservation ? 1U : 0U),
                          .weight = node.weight,
                          .cores = node.cores,
                          .spare_gpus = node.spare_gpus,
                          .free_cpus = node.free_cpus,
                          .idle = node.idle,
                          .idle_gpus = node.idle_gpus},
            .most_cpus = node.most_cpus,
            .most_gpus = node.most_gpus};
}

std::vector<NodeForecast> forecasts_of(std::span<const esp_candidate> offered) {
    std::vector<NodeForecast> nodes;
    nodes.reserve(offered.size());
    for (const auto& node : offered) nodes.push_back(forecast_of(node));
    return nodes;
}

std::vector<Candidate> candidates_of(std::span<const esp_candidate> offered) {
    std::vector<Candidate> candidates;
    candidates.reserve(offered.size());
    for (const auto& each : offered) {
        if (const auto node = forecast_of(each); node.is_of_use())
            candidates.push_back(node.candidate);
    }
    return candidates;
}

}  // namespace espalier::controller
