// SPDX-License-Identifier: GPL-2.0-or-later
// Keeps what the nodes report of a job's memory in its SystemComment.

#include "controller/log.hpp"
#include "job/memory_facts.hpp"
#include "slurm/controller/job.h"
#include "slurm/controller/job_writes.h"
#include "slurm/controller/memory_notes.h"

using namespace espalier;
using namespace espalier::controller;

void esp_on_memory_note(esp_job* job, const char* text) {
    guarded("a node's note on memory", [&] {
        const char* comment = esp_job_comment(job);
        const auto whole = add_facts(comment ? comment : "", read_facts(text));
        if (!whole.empty()) esp_job_set_comment(job, whole.c_str());
    });
}
