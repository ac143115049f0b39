// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/daemon.h"

#include "slurm/private_headers.h"
#include "src/slurmctld/locks.h"

void esp_log(esp_log_level level, const char* line) {
    if (level == ESP_LOG_ERROR) {
        error("espalier: %s", line);
    } else if (level == ESP_LOG_INFO) {
        info("espalier: %s", line);
    } else {
        debug("espalier: %s", line);
    }
}

bool esp_config_path(const char* file_name, char* path, size_t size) {
    char* found = get_extra_conf_path((char*)file_name);
    const bool fits = (size_t)snprintf(path, size, "%s", found) < size;
    xfree(found);
    return fits;
}

const char* esp_state_folder(void) {
    return slurm_conf.state_save_location;
}

bool esp_started_by_reconfiguration(void) {
    return getenv("SLURMCTLD_RECONF") != NULL;
}

void esp_wake_scheduler(void) {
    // Backfill skips its cycle unless something has changed since the last.
    mark_jobs_changed();
    queue_job_scheduler();
}

bool esp_is_in_control(void) {
    return __atomic_load_n(&job_list, __ATOMIC_RELAXED) &&
           !__atomic_load_n(&slurmctld_config.shutdown_time, __ATOMIC_RELAXED);
}

static void with_locks(slurmctld_lock_t locks, void (*work)(void* context), void* context) {
    lock_slurmctld(locks);
    if (esp_is_in_control()) work(context);
    unlock_slurmctld(locks);
}

void esp_with_jobs_locked(void (*work)(void* context), void* context) {
    const slurmctld_lock_t locks = {
        .conf = READ_LOCK, .job = WRITE_LOCK, .node = READ_LOCK, .part = READ_LOCK};
    with_locks(locks, work, context);
}

void esp_with_jobs_readable(void (*work)(void* context), void* context) {
    const slurmctld_lock_t locks = {.conf = READ_LOCK, .job = READ_LOCK, .part = READ_LOCK};
    with_locks(locks, work, context);
}
