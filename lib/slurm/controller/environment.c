// SPDX-License-Identifier: GPL-2.0-or-later
// A job's spank_job_env: an array of NAME=VALUE that Slurm saves with the job.

#include "slurm/private_headers.h"

static const char* value_if_named(const char* entry, const char* name) {
    const size_t length = strlen(name);
    const bool named = entry && strncmp(entry, name, length) == 0 && entry[length] == '=';
    return named ? entry + length + 1 : NULL;
}

const char* esp_environment_get(char* const* entries, uint32_t count, const char* name) {
    for (uint32_t at = count; entries && at-- > 0;) {
        const char* value = value_if_named(entries[at], name);
        if (value) return value;
    }
    return NULL;
}

// Removes every entry of that name, and adds one unless `value` is null.
void esp_environment_set(char*** entries, uint32_t* count, const char* name, const char* value) {
    uint32_t kept = 0;
    for (uint32_t at = 0; *entries && at < *count; at++) {
        char* entry = (*entries)[at];
        (*entries)[at] = NULL;
        if (value_if_named(entry, name)) {
            xfree(entry);
        } else {
            (*entries)[kept++] = entry;
        }
    }
    if (value) {
        xrecalloc(*entries, kept + 2, sizeof(char*));
        (*entries)[kept++] = xstrdup_printf("%s=%s", name, value);
    }
    *count = kept;
}
