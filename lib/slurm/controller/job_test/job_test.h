// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// One call of select_p_job_test. Espalier answers it by running Slurm's own, once or several
// times; the last run is the answer.

#include <sys/types.h>

#include "slurm/controller/offer/offer.h"

ESP_BEGIN_C

typedef enum {
    ESP_START_NOW,
    ESP_START_WHEN,  // backfill and --test-only
    ESP_START_EVER,  // a failure means never
} esp_question;

typedef struct {
    const uint32_t* nodes;
    size_t count;
    // The first so many jobs of esp_test_preemptable_jobs() may be preempted, and no others.
    size_t preemptable_count;
    // For ESP_START_WHEN: running jobs that are taken to have ended.
    const uint32_t* ended_jobs;
    size_t ended_count;
} esp_shortlist;

typedef struct {
    esp_question question;
    bool may_preempt;
    bool on_nodes_in_service;  // all that the job could use, not just those offered
    bool without_preference;   // on the whole partition, as if the job had no --prefer
    unsigned alternative;      // of "[a|b]", from 1; 0 for the one that Slurm is trying
    bool only_of_the_present;  // Slurm does not wait for running jobs to end
    const esp_view* view;      // null for the cluster as it is
    // If set, Slurm sees only these nodes, and does not look ahead by itself.
    const esp_shortlist* shortlist;
} esp_trial;

typedef struct {
    bool fits;
    time_t start;  // for ESP_START_WHEN; not before the time that backfill asks about
    uint32_t victims;
    bool is_hollow;  // Slurm said yes, but picked neither cores nor victims: nothing would start
} esp_outcome;

// The cores and memory that a run has picked for a job that is to start now.
typedef struct {
    bool exists;
    bool takes_all_cores;    // that its side has on each node
    bool takes_whole_nodes;  // by --whole-nodes or a rule
    bool leaves_cores;       // on its nodes, to the other side of a pool
    bool omits_specialised_threads;
} esp_allocation;

esp_job* esp_test_job(const esp_job_test* test);
esp_question esp_test_question(const esp_job_test* test);
const esp_nodes* esp_test_offered_nodes(const esp_job_test* test);
bool esp_test_is_backfill(const esp_job_test* test);
uint32_t esp_test_min_nodes(const esp_job_test* test);
uint32_t esp_test_max_nodes(const esp_job_test* test);
uint32_t esp_test_wanted_nodes(const esp_job_test* test);
bool esp_test_can_preempt(const esp_job_test* test);
bool esp_test_may_suspend(esp_job_test* test, uint32_t job_id);
bool esp_test_may_take_busy_cores(const esp_job_test* test);
bool esp_some_jobs_share_cores(void);  // or have done so since the last reconfiguration
bool esp_test_is_of_preferred_nodes(const esp_job_test* test);

// How many alternatives of the job's constraint such a trial can be run on.
unsigned esp_test_alternatives(const esp_job_test* test, esp_trial trial);
// For a constraint such as "[a|b]" Slurm tests one alternative at a time, and only the offered
// nodes tell which. True if it has offered none.
bool esp_test_hides_its_alternative(const esp_job_test* test);

esp_outcome esp_test_run(esp_job_test* test, esp_trial trial);

// In place of a run that is known to fail.
void esp_test_fail(esp_job_test* test);

// What a run for ESP_START_WHEN leaves in the job, for backfill to read.
typedef struct {
    time_t start;
    uint32_t cpus;
    uint64_t memory;
} esp_plan;

// In place of a run that would find this plan again. It names no victims; backfill wants none.
void esp_test_repeat(esp_job_test* test, esp_plan plan, const uint32_t* nodes, size_t count);

// Of the last run.
bool esp_test_has_succeeded(const esp_job_test* test);
esp_plan esp_test_plan(const esp_job_test* test);
const esp_nodes* esp_test_chosen_nodes(const esp_job_test* test);
time_t esp_test_start(const esp_job_test* test);
void esp_test_set_start(esp_job_test* test, time_t start);
esp_allocation esp_test_allocation(const esp_job_test* test);

// Whether Slurm will let the job start on these nodes: by the limits of its QOS and associations,
// and on how many nodes may be powered up.
bool esp_test_is_within_limits(const esp_job_test* test);

ESP_END_C
