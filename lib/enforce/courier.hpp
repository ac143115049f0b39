// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <memory>

#include "enforce/patience.hpp"
#include "enforce/slurm_calls.hpp"

namespace espalier::enforce {

// Makes a watcher's calls to Slurm in order, on a thread of its own, so that the watcher stays
// awake while the controller is away. It waits for the controller's return, and makes no call for a
// run that has been replaced.
class Courier {
public:
    struct Errand {
        std::string purpose;  // for the log: "could not ..."

        // Runs on the courier's thread, which may outlive the courier, and so owns what it uses.
        std::function<Result<void>(SlurmCalls&, const MemoryStatus&)> work;

        // Runs in collect(). The status is the one that `work` last had.
        std::function<void(bool succeeded, const MemoryStatus&)> done = {};

        // If false, the controller itself checks the run, and `work` may get an empty status.
        bool needs_status = true;
    };

    // `slurm` must last until the process exits.
    explicit Courier(SlurmCalls& slurm);
    Courier(const Courier&) = delete;
    Courier& operator=(const Courier&) = delete;
    ~Courier();

    void send(Errand errand);

    // Readable when collect() has something to do.
    int source() const;
    void collect();

    // When the oldest errand was sent that collect() has not seen done.
    std::optional<Clock::time_point> busy_since() const;

    // Whether it has found that the run was replaced.
    bool is_dismissed() const;

private:
    class Desk;
    std::shared_ptr<Desk> desk_;
};

}  // namespace espalier::enforce
