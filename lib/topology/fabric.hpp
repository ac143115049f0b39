// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <span>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "topology/ids.hpp"

namespace espalier {

// A switch as topology.conf describes it: a leaf lists nodes, any other switch lists switches.
struct SwitchSpec {
    std::string name;
    std::vector<NodeId> nodes;
    std::vector<std::size_t> children;  // positions in the list of specs
};

struct Switch {
    std::string name;
    unsigned level = 1;         // one above its highest child; a leaf is 1
    std::vector<NodeId> nodes;  // all that are below it, in order
    std::vector<SwitchId> children;
    bool divided = false;  // it has children, and they share no node
    bool regular = true;   // below it is a tree in which no level is skipped
};

// How a set of nodes sits in the fabric.
struct Footprint {
    SwitchId top{};  // the lowest switch above all of them
    unsigned level = 0;
    std::size_t leaves = 0;
    std::size_t nodes = 0;
};

// The switches of a cluster, lowest level first. It need not be a tree: there may be several
// roots, several parents and uneven depths. Switches of one level over the same nodes are one.
class Fabric {
public:
    static tl::expected<Fabric, std::string> build(std::span<const SwitchSpec> specs);

    const std::vector<Switch>& switches() const { return switches_; }
    const Switch& operator[](SwitchId id) const { return switches_[index_of(id)]; }
    bool empty() const { return switches_.empty(); }
    unsigned depth() const { return empty() ? 0 : switches_.back().level; }

    // One switch is above every node that is on a switch at all.
    bool has_root() const { return has_root_; }

    // Every switch above a node, lowest first.
    std::span<const SwitchId> above(NodeId node) const;
    bool holds(SwitchId top, NodeId node) const;

    // The switches that hold all of `top`'s nodes and are on higher levels, lowest first.
    std::vector<SwitchId> ancestors(SwitchId top) const;

    // Unset if no switch is above all the nodes.
    std::optional<Footprint> footprint(std::span<const NodeId> nodes) const;

private:
    std::size_t leaves_needed(std::span<const NodeId> nodes) const;

    std::vector<Switch> switches_;
    std::vector<std::vector<SwitchId>> above_;
    std::vector<std::vector<SwitchId>> parents_;
    bool has_root_ = false;
};

}  // namespace espalier
