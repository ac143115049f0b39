// SPDX-License-Identifier: GPL-2.0-or-later
#include <slurm/slurm_errno.h>
#include <slurm/slurm_version.h>

#include "slurm/controller/attach.h"

ESP_EXPORT const char plugin_name[] = "Espalier";
ESP_EXPORT const char plugin_type[] = "job_submit/espalier";
ESP_EXPORT const uint32_t plugin_version = SLURM_VERSION_NUMBER;

// Slurm skips a shadow that does not load, but stops for a job_submit plugin that does not. So
// this is where the select shadow is verified.
ESP_EXPORT int init(void) {
    return espalier_attach_job_submit();
}

ESP_EXPORT int job_submit(void* description, uint32_t user, char** message) {
    (void)user;
    return espalier_job_submit(description, message);
}

// From 23.02 Slurm passes a fourth argument, for a message, which may be left unread.
ESP_EXPORT int job_modify(void* changes, void* job, uint32_t user) {
    return espalier_job_modify(changes, job, user);
}
