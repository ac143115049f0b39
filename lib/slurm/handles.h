// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's structures, as the rest of Espalier holds them.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#ifdef __cplusplus
#define ESP_BEGIN_C extern "C" {
#define ESP_END_C }
#else
#define ESP_BEGIN_C
#define ESP_END_C
#endif

#define ESP_EXPORT __attribute__((visibility("default")))

typedef struct esp_job esp_job;
typedef struct esp_job_test esp_job_test;
typedef struct esp_nodes esp_nodes;
typedef struct esp_offer esp_offer;
typedef struct esp_partition esp_partition;
typedef struct esp_reservation esp_reservation;
typedef struct esp_submission esp_submission;
typedef struct esp_view esp_view;
