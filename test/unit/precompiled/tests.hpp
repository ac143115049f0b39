// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/precompiled/standard.hpp"
#include "catch.hpp"
