// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded, it writes the bytes that the program has allocated and not freed to $HEAP_GAUGE, each
// second. Resident memory cannot tell a leak from what malloc keeps for later.

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void* report(void* path) {
    for (;;) {
        sleep(1);
        const struct mallinfo2 heap = mallinfo2();
        FILE* file = fopen(path, "ae");
        if (!file) return NULL;
        (void)fprintf(file, "%zu\n", heap.uordblks + heap.hblkhd);
        (void)fclose(file);
    }
}

__attribute__((constructor)) static void begin(void) {
    // Neither the program's children nor its signals are for the gauge.
    unsetenv("LD_PRELOAD");
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread = 0;
    pthread_create(&thread, NULL, report, getenv("HEAP_GAUGE"));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
