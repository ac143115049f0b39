// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "conf/ibnetdiscover.hpp"
#include "conf/reader_support.hpp"

namespace espalier {

// By device: the name of the host whose adapter it is; empty for all that is left out. `patterns`
// are globs for the adapter's name or its whole description; with none, every adapter counts.
Names hosts_of(const std::vector<Device>& devices, const Names& patterns,
               const ReaderSupport& support, Names& warnings);

// By device: for each switch a unique name that Slurm takes.
Names switch_names(const std::vector<Device>& devices);

}  // namespace espalier
