// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/history/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace espalier::cli {

ProgressBar::ProgressBar(std::string label, std::size_t total)
    : label_(std::move(label)),
      total_(total),
      has_terminal_(isatty(STDERR_FILENO) != 0),
      last_drawn_(std::chrono::steady_clock::now()) {}

ProgressBar::~ProgressBar() {
    if (drawn_width_ > 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(drawn_width_), "");
}

void ProgressBar::show(std::size_t done) {
    constexpr std::size_t width = 30;
    const auto now = std::chrono::steady_clock::now();
    if (!has_terminal_ || now - last_drawn_ < std::chrono::milliseconds(100)) return;
    last_drawn_ = now;
    const auto percent = total_ > 0 ? std::min(done, total_) * 100 / total_ : 0;
    const auto line = total_ > 0
                          ? fmt::format("{} [{:.<{}}] {:3}%", label_,
                                        std::string(percent * width / 100, '#'), width, percent)
                          : fmt::format("{}: {} jobs", label_, done);
    drawn_width_ = line.size();
    std::fprintf(stderr, "\r%s", line.c_str());
}

}  // namespace espalier::cli
