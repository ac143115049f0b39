// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Installed as policy/mpi/rules.hpp, under which name programs may include it.
#include <mpi/rules.hpp>
