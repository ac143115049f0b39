// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <string>

namespace espalier::cli {

// One line on standard error, if that is a terminal. It appears once the work takes a while, and
// leaves no trace.
class ProgressBar {
public:
    // Without a total it shows the count.
    ProgressBar(std::string label, std::size_t total);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    void show(std::size_t done);

private:
    std::string label_;
    std::size_t total_;
    bool has_terminal_;
    std::chrono::steady_clock::time_point last_drawn_;
    std::size_t drawn_width_ = 0;
};

}  // namespace espalier::cli
