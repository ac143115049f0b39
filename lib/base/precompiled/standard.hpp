// SPDX-License-Identifier: GPL-2.0-or-later
// Precompiled for each larger target, since reading these takes most of a file's time to compile.
// No source includes this or may rely on it: meson setup -Db_pch=false builds without it.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <unordered_map>
#include <vector>
