// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <exception>

#include "spank/spank_api.hpp"

namespace espalier::spank {

inline bool on_submit_side() {
    const auto context = spank_context();
    return context == S_CTX_ALLOCATOR || context == S_CTX_LOCAL;
}

// Runs `body` for Slurm and logs its error. Only a command fails: in a daemon, a failure would
// drain the node.
int guarded(auto body) noexcept {
    try {
        const auto done = body();
        if (done) return ESPANK_SUCCESS;
        slurm_error("espalier: %s", done.error().message.c_str());
    } catch (const std::exception& error) {
        slurm_error("espalier: internal error: %s", error.what());
    } catch (...) {
        slurm_error("espalier: internal error of unknown type");
    }
    return on_submit_side() ? -1 : ESPANK_SUCCESS;
}

}  // namespace espalier::spank
