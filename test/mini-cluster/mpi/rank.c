// SPDX-License-Identifier: GPL-2.0-or-later
// An MPI program for the tests. Each rank prints "rank R of N on HOST in job J LIBRARY", and then:
//
//   rank            ends
//   rank beat DIR   leaves its session and appends to DIR/R until it is killed
//   rank hog MB     the last rank takes that much memory, while the others wait in a barrier
//   rank hear DIR   writes the number of each signal that it gets to DIR/R, until DIR/end exists

#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// By the cgroup, not by the environment, which a process outside the job could have too.
static int job_of_this_process(void) {
    char line[1024];
    int job = 0;
    FILE* file = fopen("/proc/self/cgroup", "r");
    while (file && job == 0 && fgets(line, sizeof line, file)) {
        const char* found = strstr(line, "/job_");
        if (found) job = (int)strtol(found + strlen("/job_"), NULL, 10);
    }
    if (file) fclose(file);
    return job;
}

static void beat(const char* folder, int rank) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%d", folder, rank);
    setsid();
    for (FILE* file = fopen(path, "w"); file; usleep(50000)) {
        fputc('.', file);
        fflush(file);
    }
}

static int heard = -1;

static void note_signal(int number) {
    const char line[] = {(char)('0' + number / 10), (char)('0' + number % 10), '\n'};
    if (write(heard, line, sizeof line) < 0) _exit(1);
}

static void hear(const char* folder, int rank) {
    const int numbers[] = {SIGHUP, SIGINT, SIGUSR1, SIGUSR2, SIGTERM, SIGURG, SIGXCPU};
    for (size_t at = 0; at < sizeof numbers / sizeof *numbers; at++) {
        signal(numbers[at], note_signal);
    }
    char path[1024];
    snprintf(path, sizeof path, "%s/%d", folder, rank);
    heard = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    snprintf(path, sizeof path, "%s/end", folder);
    while (access(path, F_OK) != 0) usleep(50000);
}

static void hog(size_t megabytes) {
    volatile char* memory = malloc(megabytes << 20);
    for (size_t at = 0; memory && at < megabytes << 20; at += 4096) memory[at] = 1;
    free((void*)memory);
}

// MPI_Barrier would spin, and there are more ranks than cores.
static void barrier(void) {
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; !done; usleep(5000)) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

// Over TCP, MPICH before 4.2 hangs in MPI_Finalize if one rank gets through it while another still
// needs its answer. That cannot happen once each has written to all, and all have stopped
// listening.
static void settle(int size) {
    char* bytes = calloc(2, size);
    MPI_Alltoall(bytes, 1, MPI_CHAR, bytes + size, 1, MPI_CHAR, MPI_COMM_WORLD);
    free(bytes);
    usleep(700000);
}

int main(int argc, char** argv) {
    int rank = 0;
    int size = 0;
    int length = 0;
    char host[256];
    static char library[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Get_library_version(library, &length);
    gethostname(host, sizeof host);
    printf("rank %d of %d on %s in job %d %.5s\n", rank, size, host, job_of_this_process(),
           library);
    fflush(stdout);
    barrier();
    if (argc == 3 && strcmp(argv[1], "beat") == 0) beat(argv[2], rank);
    if (argc == 3 && strcmp(argv[1], "hear") == 0) hear(argv[2], rank);
    if (argc == 3 && strcmp(argv[1], "hog") == 0) {
        if (rank == size - 1) hog(strtoul(argv[2], NULL, 10));
        barrier();
    }
    settle(size);
    return MPI_Finalize();
}
