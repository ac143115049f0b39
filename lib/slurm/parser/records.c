// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "slurm/parser/private.h"

// Slurm's log goes to the same pipe, so each record is flushed to keep the two in order.
static void end_record(void) {
    putchar('\0');
    fflush(stdout);
}

void esp_record(const char* format, ...) {
    va_list values;
    va_start(values, format);
    putchar('\0');
    vprintf(format, values);
    va_end(values);
    end_record();
}

static void report(const char* kind, const char* key, const char* name, const char* format,
                   va_list values) {
    printf("%c%s\nkey=%s\nname=%s\nmessage=", '\0', kind, key, text_or_empty(name));
    vprintf(format, values);
    end_record();
}

void esp_fault(const char* key, const char* name, const char* format, ...) {
    va_list values;
    va_start(values, format);
    report("fault", key, name, format, values);
    va_end(values);
}

void esp_doubt(const char* key, const char* name, const char* format, ...) {
    va_list values;
    va_start(values, format);
    report("doubt", key, name, format, values);
    va_end(values);
}

void esp_begin_reading(const char* file, const char* node) {
    esp_record("begin\nfile=%s\nnode=%s", file, text_or_empty(node));
}

void esp_end_reading(void) {
    esp_record("end");
}

void esp_read_apart(const char* file, const char* node, bool (*read)(const char* node)) {
    esp_begin_reading(file, node);
    const pid_t child = fork();
    if (child < 0) fatal("cannot start a process to read %s: %m", file);
    if (child == 0) {
        if (read(node)) esp_end_reading();
        _exit(0);
    }
    waitpid(child, NULL, 0);
}
