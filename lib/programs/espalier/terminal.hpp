// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "programs/espalier/command.hpp"

namespace espalier::cli {

enum class Colour { bold = 1, faint = 2, red = 31, green, yellow, blue, magenta, cyan };

// Standard output is a terminal, and neither NO_COLOR nor TERM=dumb objects.
bool colour_is_on();

// For standard output. Pass names through escaped() first.
std::string painted(std::string_view text, Colour colour);

// Someone's text, whole, with nothing left in it that a terminal would act on.
std::string escaped(std::string_view text);

// In local time, as Slurm prints it.
std::string time_text(std::time_t time);

// One escaped line on standard error: "espalier: MESSAGE".
void complain(std::string_view message);

// Complains, for a value or a mix of options that makes no sense.
Status wrong_call(std::string_view message);

}  // namespace espalier::cli
