// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// One call of select_p_job_test. Espalier answers it by running Slurm's own, once or several
// times; the last run is the answer.

#include <sys/types.h>

#include "compat/offer.h"

ESP_BEGIN_C

typedef enum {
    ESP_START_NOW,
    ESP_START_WHEN,  // backfill and --test-only
    ESP_START_EVER,  // a failure means never
} esp_question;

typedef struct {
    const uint32_t* nodes;
    size_t count;
} esp_shortlist;

typedef struct {
    esp_question question;
    bool may_preempt;
    bool on_nodes_in_service;  // all that the job could use, not just those offered
    const esp_view* view;      // null for the cluster as it is
    // If set, Slurm sees only these nodes, and neither preempts nor looks ahead.
    const esp_shortlist* shortlist;
} esp_trial;

typedef struct {
    bool fits;
    time_t start;  // for ESP_START_WHEN
    uint32_t victims;
    bool is_hollow;  // a start with neither a layout nor victims, which would come to nothing
} esp_outcome;

esp_job* esp_test_job(const esp_job_test* test);
esp_question esp_test_question(const esp_job_test* test);
bool esp_test_is_backfill(const esp_job_test* test);
uint32_t esp_test_min_nodes(const esp_job_test* test);
uint32_t esp_test_max_nodes(const esp_job_test* test);
uint32_t esp_test_wanted_nodes(const esp_job_test* test);
bool esp_test_can_preempt(const esp_job_test* test);

// The trial fails unless the job fits on what is free now.
bool esp_test_is_only_of_the_present(const esp_job_test* test, esp_trial trial);

// Upper bounds for the first offer of such a run, found without Slurm's own code. `candidates` has
// room for every node. Returns how many it filled, or -1 if there is no telling.
ssize_t esp_test_forecast(esp_job_test* test, esp_trial trial, bool marks_are_current,
                          esp_request* request, esp_candidate* candidates);

esp_outcome esp_test_run(esp_job_test* test, esp_trial trial);

// Of the last run.
const esp_nodes* esp_test_chosen_nodes(const esp_job_test* test);
time_t esp_test_start(const esp_job_test* test);
void esp_test_set_start(esp_job_test* test, time_t start);

// Where the job leaves a pool cores on its nodes, makes it a shared job in Slurm's eyes, so that
// Slurm goes on offering those nodes.
void esp_test_open_nodes(esp_job_test* test);

ESP_END_C
