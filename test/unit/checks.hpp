// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "catch.hpp"

namespace espalier::testing {

template <typename T>
T value_of(const Result<T>& result) {
    if (!result) FAIL(result.error().message);
    return result.value();
}

template <typename T>
std::string error_of(const Result<T>& result) {
    REQUIRE_FALSE(result.has_value());
    return result.error().message;
}

inline void check_says(const std::string& message, std::string_view part) {
    CAPTURE(message, part);
    CHECK(message.find(part) != message.npos);
}

inline std::string repeated(std::string_view text, std::size_t times) {
    std::string result;
    while (times-- > 0) result += text;
    return result;
}

}  // namespace espalier::testing
