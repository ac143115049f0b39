// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "compat/offer.h"
#include "compat/slurm_private.h"

struct esp_offer {
    job_record_t* job;
    bitstr_t* nodes;
    bitstr_t** cores;
    avail_res_t** resources;
    uint32_t min_nodes;
    uint32_t max_nodes;
    uint32_t wanted_nodes;
    uint16_t cr_type;
    bool prefers_busy_nodes;
    void* arguments;  // the rest of them, which differ by release
    int status;       // of the last choice
};
