// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

extern "C" {  // spank.h declares the callbacks ahead of its own extern "C" block.
#include <slurm/spank.h>
}
