// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Shared by the files of this folder. conf/parser_answer.hpp describes what they print.

#include <inttypes.h>

#include "slurm/private_headers.h"

// When slurmctld's start changed, as far as it bears on which files it accepts.
#define ESP_STARTS_EMPTY ESP_SINCE(23, 11)  // it needs no node and no partition
#define ESP_HAS_ROUTE_PLUGINS (!ESP_SINCE(23, 11))
#define ESP_CPUS_MAY_BE_SOCKETS ESP_SINCE(23, 11)  // under cons_tres
#define ESP_HAS_HOSTLIST_FUNCTIONS ESP_SINCE(24, 11)
#define ESP_HAS_STEP_MANAGER ESP_SINCE(24, 5)

#if ESP_SINCE(23, 11)
typedef hostlist_t* esp_hostlist;
#else
typedef hostlist_t esp_hostlist;
#endif

// records.c. `format` gives the kind, and then a line of KEY=VALUE for each field.
void esp_record(const char* format, ...) __attribute__((format(printf, 1, 2)));

// A reason for slurmctld to stop. It lies on the line of `key`; if that is NodeName or
// PartitionName, on the one for `name`.
void esp_fault(const char* key, const char* name, const char* format, ...)
    __attribute__((format(printf, 3, 4)));

// Likewise, for what slurmctld only logs.
void esp_doubt(const char* key, const char* name, const char* format, ...)
    __attribute__((format(printf, 3, 4)));

// What Slurm logs between these two is about `file`. If it stops, the second never comes.
void esp_begin_reading(const char* file, const char* node);
void esp_end_reading(void);

// The same around `read` in a child process, so that there is a next file whatever Slurm does.
void esp_read_apart(const char* file, const char* node, bool (*read)(const char* node));

// settings.c
void esp_report_keys(void);
void esp_report_settings(void);
void esp_report_plugins(void);

// nodes.c. Loads Slurm's own select plugin from `stock_folder`. False if slurmctld would stop.
bool esp_build_nodes(const char* stock_folder);
void esp_report_nodes(void);

// partitions.c
void esp_report_partitions(void);

// start_rules.c
void esp_check_settings(void);
void esp_check_host(void);  // says nothing but on a controller
void esp_check_nodes(void);
void esp_check_weights(const char* key, const char* name, const char* weights);

// other_files.c
void esp_read_cgroup_conf(void);
void esp_read_topology(void);
void esp_read_gres_conf(const char* node);
bool esp_build_topology(void);
