// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Whether slurm_conf is the structure that Espalier was compiled for. The shadows need it to find
// the stock plugins, so this comes before all else and links nothing.

#include <dlfcn.h>
#include <link.h>

#include "slurm/private_headers.h"

// Takes the name of the structure, and what is wrong with it.
#define ESP_OTHER_HEADERS                                                     \
    "espalier: built from headers that do not match this Slurm, though they " \
    "say " SLURM_VERSION_STRING                                               \
    ": %s %s. Rebuild Espalier with -Dslurm_source= set to the source tree "  \
    "of this very Slurm, with its patches and configure options, and reinstall it"

#define ESP_OTHER_SIZE "has %zu bytes in Slurm and %zu in the headers"

// If it is not, writes how it differs.
static inline bool esp_conf_matches(char* difference, size_t room) {
    Dl_info place;
    const ElfW(Sym)* symbol = NULL;
    if (!dladdr1(&slurm_conf, &place, (void**)&symbol, RTLD_DL_SYMENT) || !symbol ||
        place.dli_saddr != &slurm_conf || symbol->st_size == 0 ||
        symbol->st_size == sizeof slurm_conf) {
        return true;
    }
    snprintf(difference, room, ESP_OTHER_SIZE, (size_t)symbol->st_size, sizeof slurm_conf);
    return false;
}
