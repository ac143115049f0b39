// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/pause.hpp"

#include <tuple>

namespace espalier::enforce {

bool Pause::add(const std::vector<Process>& processes) {
    constexpr ssize_t size = sizeof(pid_t);
    const auto before = stopped_.size();
    for (const auto& process : processes) {
        if (process.is_stopped || stopped_.contains(process.pid)) continue;
        const auto end = static_cast<off_t>(stopped_.size()) * size;
        if (pwrite(ledger_, &process.pid, size, end) != size) break;
        stopped_.insert(process.pid);
        kill(process.pid, SIGSTOP);
    }
    return stopped_.size() > before;
}

void Pause::release() {
    if (stopped_.empty()) return;
    release_ledger(ledger_);
    std::ignore = ftruncate(ledger_, 0);
    stopped_.clear();
}

}  // namespace espalier::enforce
