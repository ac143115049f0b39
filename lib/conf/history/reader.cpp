// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/history/reader.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "conf/conf_lines.hpp"
#include "conf/history/sacct_row.hpp"
#include "conf/history/swf.hpp"

namespace espalier {
namespace {

// Room for a title, a pasted prompt or sacct's own warnings.
constexpr std::size_t most_lines_before_header = 100;

tl::unexpected<Error> no_header() {
    return failure("there is no header with sacct's columns, unquoted and on a line of its own; " +
                   sacct_advice());
}

tl::unexpected<Error> at_line(std::size_t number, std::string_view message) {
    return failure(fmt::format("line {}: {}", number, message));
}

}  // namespace

Result<void> HistoryReader::feed(std::string_view bytes) {
    if (bytes.find('\0') != bytes.npos)
        return failure("it is not plain text; save it as UTF-8, or compress it with gzip only");
    for (;;) {
        const auto cut = bytes.find('\n');
        partial_line_ += bytes.substr(0, cut);
        if (partial_line_.size() + row_.size() > longest_row) {
            return at_line(line_number_ + 1,
                           fmt::format("the row is longer than {} MiB, which is the limit; check "
                                       "that it is the right file",
                                       longest_row >> 20));
        }
        if (cut == bytes.npos) return {};
        if (auto taken = take_line(partial_line_); !taken) return taken;
        partial_line_.clear();
        bytes.remove_prefix(cut + 1);
    }
}

Result<void> HistoryReader::finish() {
    if (auto taken = take_line(partial_line_); !taken) return taken;
    end_row();
    if (!header_ && !is_swf_) return no_header();
    return {};
}

Result<void> HistoryReader::take_line(std::string_view line) {
    ++line_number_;
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    if (line.ends_with('\r')) line.remove_suffix(1);
    const auto text = trimmed(line);
    if (text.empty()) return {};
    if (line_number_ == 1 && text.find('\r') != text.npos)
        return failure("its lines end in CR alone; save it with LF or CRLF");
    // A row may begin with a user's text, and so with anything.
    if (text.starts_with('#') && (!header_ || header_->width_of(line) == 1)) return {};
    if (!header_ && text.starts_with(';')) {
        swf_origin_ = swf_origin_in(text).value_or(swf_origin_);
        return {};
    }
    if (auto header = is_swf_ ? std::nullopt : SacctHeader::read(line)) {
        if (const auto checked = header->check(needs_submit_); !checked)
            return at_line(line_number_, checked.error().message);
        end_row();
        header_ = std::move(header);
    } else if (header_) {
        take_sacct_line(line, *header_);
    } else if (const auto row = parse_swf_row(text, swf_origin_); row || is_swf_) {
        is_swf_ = true;
        deliver(row, line_number_);
    } else if (++lines_before_header_ > most_lines_before_header) {
        return no_header();
    }
    return {};
}

// sacct prints line breaks in a comment as they are, so a short line may be part of a row.
void HistoryReader::take_sacct_line(std::string_view line, const SacctHeader& header) {
    const auto width = header.width_of(line);
    const bool row_is_open =
        row_width_ < header.width() || (header.ends_in_free_text() && width == 1);
    if (!row_.empty() && row_is_open && width < header.width()) {
        row_ += '\n';
        row_width_ += width - 1;
    } else {
        end_row();
        row_width_ = width;
        row_line_number_ = line_number_;
    }
    row_ += line;
}

void HistoryReader::end_row() {
    if (header_ && !row_.empty()) deliver(parse_sacct_row(row_, *header_), row_line_number_);
    row_.clear();
}

void HistoryReader::deliver(const Result<HistoryRow>& row, std::size_t line_number) {
    const auto taken = row.and_then(sink_);
    if (!taken && unreadable_++ == 0)
        first_fault_ = at_line(line_number, taken.error().message).value().message;
}

}  // namespace espalier
