// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Installed as policy/error.hpp, under which name programs may include it.
#include <base/error.hpp>
