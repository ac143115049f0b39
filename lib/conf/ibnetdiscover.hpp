// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <tl/expected.hpp>

#include "conf/finding.hpp"

namespace espalier {

// A switch, a host's adapter or a router.
struct Device {
    enum class Kind { is_switch, adapter, router };

    Kind kind = Kind::is_switch;
    std::string guid;  // in lower case
    std::string description;
    std::vector<std::size_t> links = {};  // positions in the list, each once
};

// Reads what ibnetdiscover prints. A dump that was cut short is an error.
tl::expected<std::vector<Device>, Finding> read_ibnetdiscover(std::string_view text,
                                                              const std::string& path);

}  // namespace espalier
