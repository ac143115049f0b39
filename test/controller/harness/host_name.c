// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded into a controller, which knows itself by its host's name and listens at that.

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int gethostname(char* name, size_t size) {
    snprintf(name, size, "%s", getenv("HOST_NAME"));
    return 0;
}
