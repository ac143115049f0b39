// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <tl/expected.hpp>
#include <vector>

namespace espalier {

// One printable line that names the cause and the remedy.
struct Error {
    std::string message;
    std::vector<std::string> further = {};  // other errors in the same input
};

template <typename T>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> failure(std::string message) {
    return tl::unexpected(Error{std::move(message)});
}

// Adds the errors of `next` to `outcome`, up to as many as anyone would read.
inline void gather(Result<void>& outcome, Result<void> next) {
    constexpr std::size_t most = 100;
    if (next) return;
    if (outcome) {
        outcome = std::move(next);
        return;
    }
    auto& further = outcome.error().further;
    further.push_back(std::move(next.error().message));
    further.insert(further.end(), next.error().further.begin(), next.error().further.end());
    if (further.size() > most) further.resize(most);
}

}  // namespace espalier
