// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "slurm/private_headers.h"

struct esp_submission {
    job_desc_msg_t* job;
    char** message;
    bitstr_t* required;
    bitstr_t* excluded;
    const esp_partition** partitions;
    char* account;
    char* qos;
};
