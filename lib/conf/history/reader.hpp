// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>

#include "conf/history/row.hpp"
#include "conf/history/sacct_header.hpp"

namespace espalier {

// Reads the output of sacct, or the Standard Workload Format, as it arrives. A line that makes no
// sense is counted and passed over. Errors begin with "line N: " where they have one.
class HistoryReader {
public:
    // An error makes the row one that could not be read.
    using Sink = std::function<Result<void>(const HistoryRow&)>;

    static constexpr std::size_t longest_row = std::size_t{4} << 20;

    HistoryReader(bool needs_submit, Sink sink)
        : needs_submit_(needs_submit), sink_(std::move(sink)) {}

    Result<void> feed(std::string_view bytes);
    Result<void> finish();

    bool is_swf() const { return is_swf_; }
    std::size_t unreadable() const { return unreadable_; }
    const std::string& first_fault() const { return first_fault_; }

private:
    Result<void> take_line(std::string_view line);
    void take_sacct_line(std::string_view line, const SacctHeader& header);
    void end_row();
    void deliver(const Result<HistoryRow>& row, std::size_t line_number);

    bool needs_submit_;
    Sink sink_;
    std::string partial_line_;
    std::size_t line_number_ = 0;

    bool is_swf_ = false;
    std::time_t swf_origin_ = 0;
    std::optional<SacctHeader> header_;  // the latest, since dumps may be joined
    std::size_t lines_before_header_ = 0;
    std::string row_;  // it may go on in the next line
    std::size_t row_width_ = 0;
    std::size_t row_line_number_ = 0;

    std::size_t unreadable_ = 0;
    std::string first_fault_;
};

}  // namespace espalier
