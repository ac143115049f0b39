// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// A vendor's Slurm may have the version number of the headers that Espalier was built from, and
// other structures. Each of these logs the first difference that it finds, with the remedy, and
// returns false.

#include <stdbool.h>

// The settings, and what a submission brings. Needs nothing of the controller's state.
bool esp_messages_match_headers(void);

// Nodes, partitions and switches, as far as there are any yet.
bool esp_cluster_matches_headers(void);

// For the start of the controller, once it has loaded its jobs.
bool esp_jobs_match_headers(void);

// The stock select plugin's tables of what is in use, once it has built them.
bool esp_tables_match_headers(void* stock_plugin);
