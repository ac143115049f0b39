// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What makes a plugin a shadow: it has a stock plugin's file name, loads that plugin and hands
// its functions to Slurm. Inside slurmctld it hands over the private library's instead, where that
// has one. Every Slurm command loads shadows, so they are plain C and link nothing.

#include <slurm/slurm_version.h>

#include "slurm/handles.h"

// Returns 0, or logs the cause and returns -1.
int esp_shadow_init(const char* file_name, uint32_t id, const char* attach_function);
int esp_shadow_fini(void);
void* esp_shadow_resolve(const char* name);

// The start of a shadow's plugin_name, by which one never takes another for the stock plugin.
#define ESP_SHADOW_NAME "Espalier shadow of "

#define ESP_SHADOW(type, name, id)                                                  \
    ESP_EXPORT const char plugin_name[] = ESP_SHADOW_NAME type "/" name;            \
    ESP_EXPORT const char plugin_type[] = type "/" name;                            \
    ESP_EXPORT const uint32_t plugin_id = (id);                                     \
    ESP_EXPORT const uint32_t plugin_version = SLURM_VERSION_NUMBER;                \
    ESP_EXPORT int init(void) {                                                     \
        return esp_shadow_init(type "_" name ".so", (id), "espalier_attach_" type); \
    }                                                                               \
    ESP_EXPORT int fini(void) {                                                     \
        return esp_shadow_fini();                                                   \
    }

// Slurm calls init() before it looks a function up, so an indirect function can return the stock
// one, and the shadow need not know its signature.
#define ESP_FORWARD(name)                                             \
    __attribute__((used)) static void (*resolve_##name(void))(void) { \
        return (void (*)(void))esp_shadow_resolve(#name);             \
    }                                                                 \
    ESP_EXPORT void name(void) __attribute__((ifunc("resolve_" #name)));
