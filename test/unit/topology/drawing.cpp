// SPDX-License-Identifier: GPL-2.0-or-later
#include "drawing.hpp"

#include <algorithm>
#include <cctype>

namespace espalier::test {

Cluster cluster_from(std::string_view drawing) {
    std::vector<SwitchSpec> specs;
    std::vector<SwitchSpec> open(1);
    std::vector<Candidate> candidates;
    std::uint32_t nodes = 0;
    const auto close = [&] {
        open.back().name = "s" + std::to_string(specs.size());
        specs.push_back(open.back());
        open.pop_back();
    };
    for (const char mark : drawing) {
        if (mark == '(' || mark == '[') {
            open.emplace_back();
        } else if (mark == ')' || mark == ']') {
            close();
            open.back().children.push_back(specs.size() - 1);
        } else if (std::isdigit(mark) != 0) {
            const NodeId node{nodes++};
            const std::uint32_t free = mark - '0';
            open.back().nodes.push_back(node);
            if (free == 0) continue;
            candidates.push_back(
                {.node = node, .cpus = free, .cores = 8, .free_cpus = free, .idle = free == 8});
        }
    }
    close();
    return {Fabric::build(specs).value(), candidates};
}

std::string draw(std::string_view drawing, const std::optional<Placement>& placement) {
    if (!placement) return "no fit";
    std::string drawn(drawing);
    std::uint32_t nodes = 0;
    for (char& mark : drawn) {
        if (std::isdigit(mark) == 0) continue;
        if (!std::ranges::binary_search(placement->nodes, NodeId{nodes++})) mark = '.';
    }
    return drawn;
}

}  // namespace espalier::test
