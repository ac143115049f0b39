// SPDX-License-Identifier: GPL-2.0-or-later
// send_facts JOB LINES: tells the controller of its memory, by the watcher's own call.

#include <stdlib.h>

#include "slurm/client/memory_calls.h"

int main(int count, char** words) {
    esp_calls_begin();
    return count != 3 || esp_call_send_facts(strtoul(words[1], NULL, 10), NULL, words[2]) != NULL;
}
