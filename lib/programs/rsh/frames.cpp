// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/rsh/frames.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace espalier::rsh {
namespace {

// A frame is a line of this, the kind and the data's length; then the data and a newline.
constexpr std::string_view mark = "\x1brsh ";

}  // namespace

std::string encode_frame(Frame::Kind kind, std::string_view data) {
    return fmt::format("{}{}{}\n{}\n", mark, static_cast<char>(kind), data.size(), data);
}

void FrameReader::feed(std::string_view data) {
    pending_.erase(0, used_);
    used_ = 0;
    pending_ += data;
}

std::optional<Frame> FrameReader::next() {
    const auto rest = std::string_view(pending_).substr(used_);
    const auto end = rest.find('\n');
    if (end == rest.npos) return std::nullopt;
    const auto header = rest.substr(0, end);
    const auto length = header.starts_with(mark) && header.size() > mark.size()
                            ? parse_digits<unsigned>(header.substr(mark.size() + 1))
                            : std::nullopt;
    const auto body = end + 1;
    if (!length) {
        used_ += body;
        return Frame{Frame::Kind::errors, std::string(rest.substr(0, body))};
    }
    if (rest.size() <= body + *length) return std::nullopt;
    used_ += body + *length + 1;
    return Frame{static_cast<Frame::Kind>(header[mark.size()]),
                 std::string(rest.substr(body, *length))};
}

}  // namespace espalier::rsh
