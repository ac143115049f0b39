// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Generic resources in exact numbers, for telling what is free. Refusals read the same lists with
// gpus_in(), which gives the job the benefit of any doubt.

namespace espalier {

struct GresCount {
    std::string kind = {};  // in lower case, as is the type
    std::string type = {};  // empty for any
    std::uint64_t count = 1;
    bool is_consumed = true;  // false for no_consume

    bool operator==(const GresCount&) const = default;
};

// From a job's "gres/gpu:a100:2,nic" or a node's "gpu:a100:2(IDX:0,3),bandwidth:4G".
std::vector<GresCount> read_gres(std::string_view list);

// "gpu:a100:2"
std::string describe(const GresCount& gres);

// How many in the list are of the wanted kind and type.
std::uint64_t count_of(const std::vector<GresCount>& list, const GresCount& wanted);

// One without a type is taken from any of its kind.
void take_away(std::vector<GresCount>& list, const std::vector<GresCount>& taken);

// How many of those a node has left.
std::uint64_t count_free(const std::vector<GresCount>& all, const std::vector<GresCount>& used,
                         const GresCount& wanted);

}  // namespace espalier
