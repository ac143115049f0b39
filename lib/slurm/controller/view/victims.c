// SPDX-License-Identifier: GPL-2.0-or-later
// Who may be preempted under a view. Slurm would end any candidate that has one of the chosen
// nodes, whichever side of a pool's line it is on.

#include <stdlib.h>

#include "slurm/controller/job_test/private.h"
#include "slurm/controller/view/private.h"

typedef struct {
    const esp_applied_view* applied;
    bitstr_t* nodes;
    bool meets;     // it has one of the nodes
    bool competes;  // and there a core that the viewing job may use
} encounter;

// By now the job's memory is that which counts against the viewing job's side.
static bool holds_wanted_memory(const esp_applied_view* applied, const esp_holding_cursor* at) {
    const uint64_t* memory = at->resources->memory_allocated;
    return applied->view->recalls_memory && applied->divides_memory && memory &&
           memory[at->host] > 0;
}

static int look_at(void* job, void* context) {
    encounter* found = context;
    for (esp_holding_cursor at = esp_holdings_of(job); esp_next_holding(&at);) {
        if (!bit_test(found->nodes, at.number)) continue;
        found->meets = true;
        found->competes |=
            esp_view_competes(found->applied, &at) || holds_wanted_memory(found->applied, &at);
    }
    return 0;
}

static int has_name(void* licence, void* name) {
    return xstrcmp(((const licenses_t*)licence)->name, name) == 0;
}

static int is_held_by(void* licence, void* job) {
    return list_find_first(((job_record_t*)job)->license_list, has_name,
                           ((licenses_t*)licence)->name) != NULL;
}

// From 23.02 Slurm also preempts to get licences.
static bool has_wanted_licence(job_record_t* job, const job_record_t* viewer) {
    return ESP_SINCE(23, 2) && job->license_list && viewer->license_list &&
           xstrcasestr(slurm_conf.ESP_PREEMPTION_PARAMETERS, "reclaim_licenses") &&
           list_find_first(viewer->license_list, is_held_by, job);
}

static bool is_bystander(const esp_applied_view* applied, bitstr_t* nodes, job_record_t* job) {
    encounter found = {.applied = applied, .nodes = nodes};
    if (job->het_job_list) {
        list_for_each(job->het_job_list, look_at, &found);
    } else {
        look_at(job, &found);
    }
    return found.meets && !found.competes && !has_wanted_licence(job, applied->job);
}

esp_list* esp_view_without_bystanders(const esp_applied_view* applied, bitstr_t* nodes,
                                      esp_list* jobs) {
    esp_list* rest = list_create(NULL);
    esp_list_iterator* each = list_iterator_create(jobs);
    for (job_record_t* job; (job = list_next(each));) {
        if (!is_bystander(applied, nodes, job)) list_append(rest, job);
    }
    list_iterator_destroy(each);
    if (list_count(rest) == 0) FREE_NULL_LIST(rest);
    return rest;
}

bool esp_view_has_bystander(const esp_applied_view* applied, bitstr_t* nodes, esp_list* jobs) {
    if (!jobs) return false;
    esp_list* rest = esp_view_without_bystanders(applied, nodes, jobs);
    const bool found = (rest ? list_count(rest) : 0) < list_count(jobs);
    FREE_NULL_LIST(rest);
    return found;
}

static int by_id(const void* left, const void* right) {
    const uint32_t first = *(const uint32_t*)left;
    const uint32_t second = *(const uint32_t*)right;
    return (first > second) - (first < second);
}

bool esp_test_may_suspend(esp_job_test* test, uint32_t job_id) {
    if (!test->preemptable || !(slurm_conf.preempt_mode & PREEMPT_MODE_GANG)) return false;
    if (!test->suspendable) {
        test->suspendable = xcalloc(list_count(test->preemptable) + 1, sizeof(uint32_t));
        esp_list_iterator* each = list_iterator_create(test->preemptable);
        for (job_record_t* job; (job = list_next(each));) {
            if (slurm_job_preempt_mode(job) == PREEMPT_MODE_SUSPEND)
                test->suspendable[test->suspendable_count++] = job->job_id;
        }
        list_iterator_destroy(each);
        qsort(test->suspendable, test->suspendable_count, sizeof(uint32_t), by_id);
    }
    return bsearch(&job_id, test->suspendable, test->suspendable_count, sizeof(uint32_t), by_id);
}
