// SPDX-License-Identifier: GPL-2.0-or-later
// espalier-parser FOLDER ARGUMENT...: puts Slurm's files to Slurm's own parser, for the espalier
// command. That parser is in libslurmfull, which has libslurm's names and ends the process at a
// mistake, so it needs a program of its own. The library has no fixed path or soname: it is opened
// from FOLDER, and the code that calls it only after that.

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

// Takes the place of libc's: s_p_parse_file() would wait a minute for a missing file to appear.
unsigned sleep(unsigned seconds) {
    (void)seconds;
    return 0;
}

// Slurm's error() has the name of another function in libc, which is loaded first and would win.
int error(const char* format, ...) {
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    fprintf(stderr, "error: %s\n", text);
    return -1;
}

int main(int argc, char** argv) {
    if (argc < 2) {
        fprintf(stderr, "this program serves the espalier command; run 'espalier check'\n");
        return 2;
    }
    const rlim_t most_seconds = 60;
    setrlimit(RLIMIT_CPU, &(struct rlimit){.rlim_cur = most_seconds, .rlim_max = most_seconds});
    setrlimit(RLIMIT_CORE, &(struct rlimit){.rlim_cur = 0, .rlim_max = 0});

    char slurm[PATH_MAX];
    snprintf(slurm, sizeof slurm, "%s/libslurmfull.so", argv[1]);
    void* ours = dlopen(slurm, RTLD_LAZY | RTLD_GLOBAL)
                     ? dlopen("$ORIGIN/libespalier-parser.so", RTLD_NOW)
                     : NULL;
    int (*run)(int, char**) = ours ? (int (*)(int, char**))dlsym(ours, "esp_parser_main") : NULL;
    if (run) return run(argc, argv);
    fprintf(stderr, "%s\n", dlerror());
    return 1;
}
