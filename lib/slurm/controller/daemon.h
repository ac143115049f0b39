// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// slurmctld itself: its log, its files and its scheduler.

#include "slurm/handles.h"

ESP_BEGIN_C

typedef enum { ESP_LOG_ERROR, ESP_LOG_INFO, ESP_LOG_DEBUG } esp_log_level;
void esp_log(esp_log_level level, const char* line);

// The path of a file beside slurm.conf; false if it does not fit the buffer.
bool esp_config_path(const char* file_name, char* path, size_t size);
const char* esp_state_folder(void);

// This process was started by `scontrol reconfigure`, which from 23.11 is a new process.
bool esp_started_by_reconfiguration(void);

// Asks for a scheduling pass soon. Takes none of the controller's locks.
void esp_wake_scheduler(void);

// Calls `work` under the job write lock, unless the controller is stopping or only standing by.
// The caller must hold none of the controller's locks, and `work` must not throw.
void esp_with_jobs_locked(void (*work)(void* context), void* context);
// Likewise, under the job read lock.
void esp_with_jobs_readable(void (*work)(void* context), void* context);

// It is not stopping or standing by. Takes no lock, so that may have just changed.
bool esp_is_in_control(void);

ESP_END_C
