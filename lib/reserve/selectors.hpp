// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

#include "reserve/pool.hpp"

// What the `gres` of a pool selects.

namespace espalier {

// Of a name such as "gpu:a100". The type is empty if it has none.
std::string_view kind_of(std::string_view gres);
std::string_view type_of(std::string_view gres);

bool selects_kind(const PoolSpec& pool, std::string_view kind);  // in lower case
bool selects_gpu(const PoolSpec& pool, std::string_view type);

// A job that names no type may get any. It counts as asking for the pool's, unless that would
// confine it.
bool selects_request(const PoolSpec& pool, std::string_view asked);

}  // namespace espalier
