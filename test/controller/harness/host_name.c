// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded into a backup controller, which knows itself by its host's name and listens at that.

#include <stdio.h>
#include <unistd.h>

int gethostname(char* name, size_t size) {
    snprintf(name, size, "%s", "2130706434");  // 127.0.0.2 as one number, which needs no lookup
    return 0;
}
