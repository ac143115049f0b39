// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Which tasks of srun's step run on which node, and under which ranks.

#include "slurm/handles.h"

ESP_BEGIN_C

typedef struct {
    bool has_distribution;    // by -m, by SLURM_DISTRIBUTION or by a host file
    bool types_distribution;  // by -m
    bool is_shell;            // --pty, or salloc's shell
    const char* node_list;    // -w, in the order given, or ""
    uint32_t nodes;           // -N, or 0
    char* const* words;       // of its command
    size_t word_count;
} esp_layout_wishes;

// These two in init_post_opt, as in mpi.h.
esp_layout_wishes esp_srun_layout_wishes(void);
void esp_srun_set_node_list(const char* hostlist);

// The rest in local_user_init, when the controller has made the step and no task has started.

// Such a step's ranks have been copied by then, to where no plugin can reach them.
bool esp_srun_spans_components(void);

typedef struct {
    void* slurms;  // null if this is not the srun that Espalier was built for
    const char* node_list;
    uint32_t nodes;
    const uint16_t* tasks;  // on each
    bool is_arbitrary;      // the user has named each task's node
} esp_layout;

esp_layout esp_srun_layout(void* spank);

// `keeps_groups`: the same ranks share a node as if the nodes had their ranks in turn.
void esp_srun_renumber(const esp_layout* layout, const unsigned* first_ranks, bool keeps_groups);

ESP_END_C
