// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "enforce/channel.hpp"
#include "enforce/watch.hpp"

namespace espalier::enforce {

// The steps that wait for the watcher's answer.
class Callers {
public:
    // Takes new calls, has the watch attend, and lets go those who need wait no longer.
    void serve(Watch& watch);

    void limit(Patience& patience) const;

private:
    struct Caller {
        Descriptor peer;
        WatcherRequest request = {};
        Clock::time_point called = Clock::now();
        Clock::time_point answered = called;
        Clock::time_point owed = called;  // when the controller had last yet to end the job
    };

    static std::vector<Caller> accept_all();
    static bool answer(Caller& caller, Reporter& reporter);

    std::vector<Caller> waiting_;
};

}  // namespace espalier::enforce
