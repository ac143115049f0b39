// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "topology/ids.hpp"

namespace espalier {

// Of a fixed range of nodes. Two that meet have the same range.
class NodeSet {
public:
    explicit NodeSet(std::size_t range = 0) : words_((range + 63) / 64) {}

    bool has(NodeId node) const { return (words_[index_of(node) / 64] & bit_of(node)) != 0; }

    void put(NodeId node, bool is_member) {
        auto& word = words_[index_of(node) / 64];
        word = is_member ? word | bit_of(node) : word & ~bit_of(node);
    }

    std::size_t count_shared(const NodeSet& other) const {
        std::size_t count = 0;
        for (std::size_t at = 0; at < words_.size(); ++at)
            count += std::popcount(words_[at] & other.words_[at]);
        return count;
    }

    // In order.
    void for_each_shared(const NodeSet& other, auto visit) const {
        for (std::uint32_t at = 0; at < words_.size(); ++at) {
            for (auto word = words_[at] & other.words_[at]; word != 0; word &= word - 1)
                visit(NodeId{at * 64 + std::countr_zero(word)});
        }
    }
    void for_each(auto visit) const { for_each_shared(*this, visit); }

private:
    static std::uint64_t bit_of(NodeId node) { return std::uint64_t{1} << index_of(node) % 64; }

    std::vector<std::uint64_t> words_;
};

}  // namespace espalier
