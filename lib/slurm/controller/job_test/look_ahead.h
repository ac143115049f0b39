// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What Slurm's test goes by when a job does not fit on what is free now.

#include "slurm/controller/job_test/job_test.h"

ESP_BEGIN_C

typedef struct {
    uint32_t job;
    time_t end;  // by its time limit
} esp_departure;

// Running and suspended jobs, in no order. There is room for esp_job_count() of them.
size_t esp_running_jobs(esp_departure* departures);

// In the order in which Slurm would preempt them, with each part of a heterogeneous job by itself.
// Returns how many there are, and fills as many as there is room for.
size_t esp_test_preemptable_jobs(const esp_job_test* test, uint32_t* jobs, size_t room);

// So many of those, or more if that would cut a heterogeneous job in two.
size_t esp_test_round_up_preemptable(const esp_job_test* test, size_t count);

// When a plan can count on the job's nodes, also if it has run past its time limit.
time_t esp_expected_end(esp_departure departure);

// Slurm's own plan is for the end of a window. This is when the last job that it waits for leaves
// the chosen nodes, which may be sooner.
time_t esp_test_start_on_chosen_nodes(const esp_job_test* test);

// How _will_run_test() in cons_tres would go about a trial.
typedef struct {
    bool tests_present;
    bool waits;
    time_t from;           // jobs that end before it count as ended; or 0
    time_t until;          // jobs that end after it are not waited for; or 0
    time_t window_growth;  // bf_window_linear, or 0
    bool plans_for_end_of_window;
    bool prefers_busy_nodes;
    bool goes_by_soft_limits;  // and not by the ends of esp_running_jobs()
} esp_look_ahead;

esp_look_ahead esp_test_look_ahead(const esp_job_test* test, esp_trial trial);

// Backfill tests a job many times in a row. While these stay the same, so does what each node
// could give it.
typedef struct {
    uint32_t job;
    const void* partition;
    const void* qos;
    const void* reservation;
    bool is_on_preference;
    uint8_t whole_node;
    uint64_t memory;
    size_t preemptable_jobs;
} esp_test_subject;

// With those and the offered nodes, all else that an answer depends on.
typedef struct {
    uint32_t min_nodes;
    uint32_t max_nodes;
    uint32_t wanted_nodes;
    time_t from;
    time_t until;
    bool only_now;
    uint8_t share_res;  // 0 where it makes no difference
    // An advance reservation keeps cores or GRES from the job, or it has a constraint that backfill
    // takes apart. Neither shows in the fields above.
    bool has_other_terms;
} esp_test_terms;

esp_test_subject esp_test_subject_of(const esp_job_test* test);
esp_test_terms esp_test_terms_of(const esp_job_test* test);

ESP_END_C
