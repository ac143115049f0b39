// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace espalier {

struct Child {
    pid_t pid = -1;
    int input = -1;  // our ends of its three streams
    int output = -1;
    int errors = -1;
};

// Starts a program from PATH in a session of its own, with a pipe on each stream. Given an open
// file as `input`, it reads that instead of its pipe.
Result<Child> start(std::vector<std::string> arguments, int input = -1);

// Hands what a program prints to `take`, until either of them fails.
Result<void> read_output(const std::vector<std::string>& arguments, int input,
                         const std::function<Result<void>(std::string_view)>& take);

// The lines that a program prints, if it succeeds. It must read its input before it prints much.
Result<std::vector<std::string>> lines_from(const std::vector<std::string>& arguments,
                                            std::string_view input = "");

// Hands what arrives to `take`, until the stream ends or `take` returns false.
void drain(int from, const std::function<bool(std::string_view)>& take);

bool write_all(int to, std::string_view data);

// Null-terminated, for exec. It points into `words`.
std::vector<char*> pointers_to(std::vector<std::string>& words);

}  // namespace espalier
