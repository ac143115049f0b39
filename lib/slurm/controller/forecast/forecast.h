// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Most of the time of Slurm's job test goes into _can_job_run_on_node(), for nodes that are never
// chosen. A forecast works out the same, roughly and quickly. It may promise too much, which
// Slurm's own figures then show, but it must never promise too little.

#include "slurm/controller/job_test/job_test.h"

ESP_BEGIN_C

// For one trial. It points into Slurm's tables, so it must not outlive the test.
typedef struct esp_forecast esp_forecast;

// Null if there is no telling for such a job. For `marks_are_current`, see esp_offer_read().
esp_forecast* esp_forecast_open(esp_job_test* test, esp_trial trial, bool marks_are_current,
                                esp_request* request);
void esp_forecast_close(esp_forecast* forecast);

// When a job starts or ends; null for all nodes.
void esp_forget_idle_gpus(const esp_job* job);

// What is free for one job on each node, as other jobs are taken to leave. It holds only numbers,
// and may be used with later forecasts for the same job on the same terms.
typedef struct esp_vacancies esp_vacancies;
esp_vacancies* esp_vacancies_new(const esp_forecast* forecast);
void esp_vacancies_free(esp_vacancies* vacancies);

// Each of these two returns how many candidates it filled, in order; there is room for every node.
//
// Those of the nodes that could give the job something now. It fills in `vacancies`, if given.
size_t esp_forecast_present(esp_forecast* forecast, const esp_nodes* nodes,
                            esp_vacancies* vacancies, esp_candidate* candidates);

// Adds what a running job holds to `vacancies`. Each of its nodes that they cover becomes a
// candidate, if only with no CPUs.
size_t esp_forecast_departure(esp_forecast* forecast, uint32_t job_id, esp_vacancies* vacancies,
                              esp_candidate* candidates);

ESP_END_C
