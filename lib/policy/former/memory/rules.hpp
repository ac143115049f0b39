// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Installed as policy/memory/rules.hpp, under which name programs may include it.
#include <job/memory_rules.hpp>
