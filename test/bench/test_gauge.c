// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded into slurmctld, it times each call of the select plugin's job test, with or without
// Espalier. The figures are in the file $TEST_GAUGE, which the benchmark reads and clears.

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    uint64_t calls;
    uint64_t nanoseconds;
    uint64_t longest;
} figures;

enum { modes = 3 };
static figures* by_mode;

// No release has more arguments, and all are integers or pointers.
typedef int job_test(void*, void*, uint32_t, uint32_t, uint32_t, uint16_t, void*, void*, void*,
                     void*);
static job_test* plugins_test;

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static int timed_test(void* job, void* nodes, uint32_t least, uint32_t most, uint32_t wanted,
                      uint16_t mode, void* preemptable, void* victims, void* reserved,
                      void* window) {
    const uint64_t began = now();
    const int status =
        plugins_test(job, nodes, least, most, wanted, mode, preemptable, victims, reserved, window);
    const uint64_t took = now() - began;
    figures* own = &by_mode[mode % modes];
    own->calls++;
    own->nanoseconds += took;
    if (took > own->longest) own->longest = took;
    return status;
}

static int lies_in(const void* address, const char* file) {
    Dl_info info;
    return dladdr(address, &info) && info.dli_fname && strstr(info.dli_fname, file);
}

// Slurm finds a plugin's functions by name. So does Espalier, which must get the real one.
void* dlsym(void* handle, const char* name) {
    static void* (*real)(void*, const char*);
    if (!real) real = (void* (*)(void*, const char*))dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    void* found = real(handle, name);
    if (!found || strcmp(name, "select_p_job_test") != 0 ||
        !(lies_in(found, "select_cons_tres") || lies_in(found, "libespalier-controller")) ||
        lies_in(__builtin_return_address(0), "/lib/espalier/")) {
        return found;
    }
    plugins_test = (job_test*)found;
    return (void*)timed_test;
}

__attribute__((constructor)) static void begin(void) {
    const char* path = getenv("TEST_GAUGE");
    const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) abort();
    by_mode = mmap(NULL, modes * sizeof(figures), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
}
