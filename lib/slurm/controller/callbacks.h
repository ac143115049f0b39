// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What the controller library does when Slurm calls. None of these throws.

#include "slurm/handles.h"

ESP_BEGIN_C

// The controller has read its configuration. Returns false if it must not run.
bool esp_on_configured(void);
void esp_on_stop(void);

// Nodes or partitions may have changed. Also follows esp_on_configured(), once the jobs are loaded.
void esp_on_cluster_changed(void);

// Each returns whether the job fits.
bool esp_on_job_test(esp_job_test* test);
bool esp_on_offer(esp_offer* offer);

// Whether Espalier means to choose the nodes in the test that this thread is running.
bool esp_awaits_offer(void);

// `partition` is "" if the reservation names none.
void esp_on_core_reservation(esp_reservation* reservation, const char* partition);

void esp_on_job_start(esp_job* job);
void esp_on_job_end(esp_job* job);
void esp_on_jobs_resized(void);

// Someone is about to update a pending job, whatever Slurm makes of it.
void esp_on_job_update(esp_job* job, bool sets_priority);

// `changes` may hold new options for the job. Returns whether the update may go on.
bool esp_on_options_update(esp_job* job, const esp_submission* changes);

// Returns whether the job is accepted.
bool esp_on_submission(esp_submission* submission);

ESP_END_C
