// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>

// A step stays for the daemons that its command leaves, so its end cannot tell when the command has
// finished. Both streams and the exit status therefore travel on the step's output, in frames.

namespace espalier::rsh {

// What ssh ends with when the failure is not the command's.
inline constexpr int failure_status = 255;

struct Frame {
    enum class Kind : char {
        output = 'o',
        errors = 'e',
        ended = 'x',          // the exit status; the step ends too
        ended_leaving = 'd',  // the exit status; the step stays for daemons
    };

    Kind kind;
    std::string data;

    bool operator==(const Frame&) const = default;
};

// It ends with a newline, since Slurm passes output on by lines.
std::string encode_frame(Frame::Kind kind, std::string_view data);

class FrameReader {
public:
    void feed(std::string_view data);

    // Unset until a whole frame has arrived. A line that is no frame, such as a task prolog prints,
    // comes as Kind::errors.
    std::optional<Frame> next();

private:
    std::string pending_;
    std::size_t used_ = 0;
};

}  // namespace espalier::rsh
