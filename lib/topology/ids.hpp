// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>

namespace espalier {

enum class NodeId : std::uint32_t {};
enum class SwitchId : std::uint32_t {};

constexpr std::size_t index_of(NodeId id) {
    return static_cast<std::size_t>(id);
}

constexpr std::size_t index_of(SwitchId id) {
    return static_cast<std::size_t>(id);
}

}  // namespace espalier
