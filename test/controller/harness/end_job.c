// SPDX-License-Identifier: GPL-2.0-or-later
// end_job JOB: ends it for memory, by the watcher's own call.

#include <stdlib.h>

#include "slurm/client/memory_calls.h"

int main(int count, char** words) {
    esp_calls_begin();
    return count != 2 || esp_call_end_job(strtoul(words[1], NULL, 10)) != NULL;
}
