// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/client/hostlist_names.h"

#include "config.h"

#include <stdlib.h>

#include "src/common/hostlist.h"

// The types of both handles differ between releases.
void esp_each_host(const char* hostlist, void (*add)(void* context, const char* name),
                   void* context) {
    void* names = hostlist_create(hostlist);
    if (!names) return;
    void* each = hostlist_iterator_create(names);
    for (char* name; (name = hostlist_next(each)); free(name)) add(context, name);
    hostlist_iterator_destroy(each);
    hostlist_destroy(names);
}
