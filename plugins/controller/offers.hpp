// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's offers in the solver's terms.

#include <span>
#include <vector>

#include "schedule/timeline/forecast.hpp"
#include "slurm/controller/offer/offer.h"

namespace espalier::controller {

Wants wants_of(const esp_request& asked);
NodeForecast forecast_of(const esp_candidate& node);
std::vector<NodeForecast> forecasts_of(std::span<const esp_candidate> offered);
std::vector<Candidate> candidates_of(std::span<const esp_candidate> offered);

}  // namespace espalier::controller
