// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's offers in the solver's terms.

#include <span>
#include <vector>

#include "slurm/controller/offer/offer.h"
#include "topology/request.hpp"

namespace espalier::controller {

Request request_of(const esp_request& asked);
std::vector<Candidate> candidates_of(std::span<const esp_candidate> offered);

// By Slurm's own figures, so that where this fails Slurm would.
bool may_suffice(std::span<const esp_candidate> nodes, const esp_request& request);

}  // namespace espalier::controller
