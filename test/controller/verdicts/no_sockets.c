// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded, it ends a process that opens a socket, with status 9. Those that libc opens to look up
// a user do not come this way.

#include <sys/socket.h>
#include <unistd.h>

int socket(int domain, int type, int protocol) {
    (void)domain;
    (void)type;
    (void)protocol;
    _exit(9);
}
