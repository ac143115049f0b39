// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/job_test/job_test.h"

#include <dlfcn.h>

#include "slurm/controller/callbacks.h"
#include "slurm/controller/job_test/private.h"
#include "slurm/controller/offer/private.h"
#include "slurm/controller/view/private.h"

#if ESP_SINCE(23, 11)
#define CORES_ARE_RESERVED(test) ((test)->reserved && (test)->reserved->exc_cores)
#else
#define CORES_ARE_RESERVED(test) ((test)->reserved != NULL)
#endif

#if ESP_TEST_TAKES_WILL_RUN_DATA
#define MAY_SKIP_THE_PRESENT(test) ((test)->will_run && (test)->will_run->start > time(NULL))
#else
#define MAY_SKIP_THE_PRESENT(test) false
#endif

// As in --nodes=2,4,8.
#if ESP_SINCE(23, 2)
#define HAS_LIST_OF_SIZES(job) ((job)->details->job_size_bitmap != NULL)
#else
#define HAS_LIST_OF_SIZES(job) false
#endif

typedef int job_test_function(job_record_t*, bitstr_t*, uint32_t, uint32_t, uint32_t, uint16_t,
                              esp_list*, esp_list**, OTHER_PARAMETERS);
static job_test_function* stock_job_test;

bool esp_attach_job_test(void* stock_plugin) {
    stock_job_test = (job_test_function*)dlsym(stock_plugin, "select_p_job_test");
    return stock_job_test != NULL;
}

esp_job* esp_test_job(const esp_job_test* test) {
    return (esp_job*)test->job;
}

esp_question esp_test_question(const esp_job_test* test) {
    if (test->mode == SELECT_MODE_RUN_NOW) return ESP_START_NOW;
    return test->mode == SELECT_MODE_WILL_RUN ? ESP_START_WHEN : ESP_START_EVER;
}

bool esp_test_is_backfill(const esp_job_test* test) {
    return (test->job->bit_flags & BACKFILL_TEST) != 0;
}

uint32_t esp_test_min_nodes(const esp_job_test* test) {
    return test->min_nodes;
}

uint32_t esp_test_max_nodes(const esp_job_test* test) {
    const uint32_t tasks = given32(test->job->details->num_tasks);
    return tasks ? MIN(test->max_nodes, MAX(tasks, test->min_nodes)) : test->max_nodes;
}

uint32_t esp_test_wanted_nodes(const esp_job_test* test) {
    return ESP_RANGE_IS_IMPLIED(test->job->bit_flags) ? test->min_nodes : test->wanted_nodes;
}

bool esp_test_can_preempt(const esp_job_test* test) {
    return test->preemptable && list_count(test->preemptable) > 0;
}

const esp_nodes* esp_test_chosen_nodes(const esp_job_test* test) {
    return nodes_of(test->nodes);
}

time_t esp_test_start(const esp_job_test* test) {
    return test->job->start_time;
}

void esp_test_set_start(esp_job_test* test, time_t start) {
    test->job->start_time = start;
}

esp_allocation esp_test_allocation(const esp_job_test* test) {
    return test->allocation;
}

static void run_stock(esp_job_test* test, uint16_t mode, esp_list* preemptable, bool one_node) {
    const esp_shortlist* only = test->shortlist;
    esp_hidden_row* hidden = only ? esp_rows_hide(only->nodes, only->count) : NULL;
    test->status = stock_job_test(test->job, test->nodes, test->min_nodes,
                                  one_node ? 1 : test->max_nodes, one_node ? 1 : test->wanted_nodes,
                                  mode, preemptable, &test->victims, OTHER_ARGUMENTS(test->));
    esp_rows_show(hidden);
}

static void start_afresh(esp_job_test* test, const esp_trial* trial) {
    test->job->start_time = test->start_time;
    test->job->details->pn_min_memory = test->memory;
    test->shortlist = trial->shortlist;
    test->status = SLURM_ERROR;
    test->allocation = (esp_allocation){.exists = false};
    FREE_NULL_LIST(test->victims);
    esp_test_pick_nodes(test, trial);
}

static bool is_allocated(const esp_job_test* test, uint16_t mode) {
    return test->status == SLURM_SUCCESS && mode == SELECT_MODE_RUN_NOW && test->job->job_resrcs;
}

static void turn_down(esp_job_test* test) {
    free_job_resources(&test->job->job_resrcs);
    test->job->start_time = test->start_time;
    FREE_NULL_LIST(test->victims);
    test->status = SLURM_ERROR;
}

// Slurm preempts every job that it may on the nodes that it chooses. A job can compete for cores on
// one node, and be a bystander across a pool's line on the nodes that are chosen in the end. Then
// Slurm has to choose again, with such jobs off its list.
static void run_sparing_bystanders(esp_job_test* test, const esp_applied_view* applied,
                                   uint16_t mode, esp_list* preemptable) {
    bitstr_t* viewed = bit_copy(test->nodes);
    const uint64_t memory = test->job->details->pn_min_memory;
    for (esp_list* candidates = esp_view_without_bystanders(applied, viewed, preemptable);;) {
        run_stock(test, mode, candidates, applied->view->one_node);
        const bool again = candidates && test->status == SLURM_SUCCESS &&
                           esp_view_has_bystander(applied, test->nodes, test->victims) &&
                           esp_view_has_bystander(applied, test->nodes, candidates);
        esp_list* rest =
            again ? esp_view_without_bystanders(applied, test->nodes, candidates) : NULL;
        FREE_NULL_LIST(candidates);
        if (!again) break;
        candidates = rest;
        turn_down(test);
        test->job->details->pn_min_memory = memory;
        bit_copybits(test->nodes, viewed);
    }
    FREE_NULL_BITMAP(viewed);
}

// Returns whether the view hid any GRES.
static bool run_in_view(esp_job_test* test, uint16_t mode, esp_list* preemptable,
                        const esp_view* view, esp_view_depth depth) {
    esp_applied_view applied = esp_view_apply(view, test, mode, depth);
    if (preemptable) {
        run_sparing_bystanders(test, &applied, mode, preemptable);
    } else {
        run_stock(test, mode, NULL, view->one_node);
    }
    if (is_allocated(test, mode)) {
        test->allocation = esp_view_settle(&applied, CORES_ARE_RESERVED(test));
        if (!test->allocation.exists) turn_down(test);
    }
    esp_view_undo(&applied);
    return applied.hid_gres;
}

static void run_trial(esp_job_test* test, const esp_trial* trial, uint16_t mode) {
    const job_record_t* job = test->job;
    esp_list* preemptable = trial->may_preempt && !trial->shortlist ? test->preemptable : NULL;
    if (!trial->view) {
        run_stock(test, mode, preemptable, false);
        test->allocation = (esp_allocation){.exists = is_allocated(test, mode),
                                            .takes_all_cores = ESP_TAKES_WHOLE_NODES(job->details)};
        return;
    }
    const bool waits = mode == SELECT_MODE_WILL_RUN && !(job->bit_flags & TEST_NOW_ONLY);
    esp_view_depth depth = {.looks_ahead = waits || preemptable};
    const bool hid_gres = run_in_view(test, mode, preemptable, trial->view, depth);
    // The job may need the very GPUs that the other side holds. While they are hidden, Slurm cannot
    // see that they will come free.
    if (test->status != SLURM_SUCCESS && hid_gres && waits && job->gres_list_req) {
        start_afresh(test, trial);
        depth.shows_all_gres = true;
        run_in_view(test, mode, preemptable, trial->view, depth);
    }
}

bool esp_test_is_only_of_the_present(const esp_job_test* test, esp_trial trial) {
    return !(trial.may_preempt && esp_test_can_preempt(test)) &&
           (trial.question == ESP_START_NOW ||
            (trial.question == ESP_START_WHEN &&
             (trial.only_of_the_present || (test->job->bit_flags & TEST_NOW_ONLY))));
}

ssize_t esp_test_forecast(esp_job_test* test, esp_trial trial, bool marks_are_current,
                          esp_request* request, esp_candidate* candidates) {
    const esp_job_details* details = test->job->details;
    if (HAS_LIST_OF_SIZES(test->job) ||
        (trial.question == ESP_START_WHEN && MAY_SKIP_THE_PRESENT(test))) {
        return -1;
    }
    start_afresh(test, &trial);
    const bool one_node = trial.view && trial.view->one_node;
    esp_offer offer = {.job = test->job,
                       .nodes = test->nodes,
                       .min_nodes = test->min_nodes,
                       .max_nodes = one_node ? 1 : test->max_nodes,
                       .wanted_nodes = one_node ? 1 : test->wanted_nodes};
    if (details->ntasks_per_node && given32(details->num_tasks)) {
        const uint32_t needed = (details->num_tasks - 1) / details->ntasks_per_node + 1;
        offer.min_nodes = MAX(offer.min_nodes, needed);
    }
    *request = esp_offer_request(&offer);
    request->exclusive |= trial.view && trial.view->all_cores;
    return esp_offer_forecast(&offer, trial.view, trial.question == ESP_START_EVER,
                              marks_are_current, candidates);
}

esp_outcome esp_test_run(esp_job_test* test, esp_trial trial) {
    static const uint16_t modes[] = {[ESP_START_NOW] = SELECT_MODE_RUN_NOW,
                                     [ESP_START_WHEN] = SELECT_MODE_WILL_RUN,
                                     [ESP_START_EVER] = SELECT_MODE_TEST_ONLY};
    job_record_t* job = test->job;
    start_afresh(test, &trial);
    const uint64_t added_flags =
        trial.shortlist || trial.only_of_the_present ? TEST_NOW_ONLY & ~job->bit_flags : 0;
    job->bit_flags |= added_flags;
    run_trial(test, &trial, modes[trial.question]);
    job->bit_flags &= ~added_flags;
    const uint32_t victims = test->victims ? list_count(test->victims) : 0;
    return (esp_outcome){
        .fits = test->status == SLURM_SUCCESS,
        .start = job->start_time,
        .victims = victims,
        .is_hollow = trial.question == ESP_START_NOW && victims == 0 && !job->job_resrcs};
}

// For a reservation Slurm wants only nodes and cores, and neither a start time nor victims.
static void run_for_reservation(void* context) {
    esp_job_test* test = context;
    test->status =
        stock_job_test(test->job, test->nodes, test->min_nodes, test->max_nodes, test->wanted_nodes,
                       test->mode, NULL, NULL, OTHER_ARGUMENTS(test->));
}

static bool is_left_to_slurm(const job_record_t* job, uint32_t max_nodes, uint16_t mode,
                             bool wants_victims) {
    // A burst buffer job wants no nodes.
    if (job->job_id == 0 || !job->details || !job->part_ptr || max_nodes == 0) return true;
    // Only _compute_start_times() in sched/builtin asks like this. It has no write lock on the
    // nodes, so no view may be applied.
    if (mode == SELECT_MODE_WILL_RUN) return !wants_victims && !(job->bit_flags & BACKFILL_TEST);
    return mode != SELECT_MODE_RUN_NOW && mode != SELECT_MODE_TEST_ONLY;
}

ESP_EXPORT int espalier_select_p_job_test(job_record_t* job, bitstr_t* nodes, uint32_t min_nodes,
                                          uint32_t max_nodes, uint32_t wanted_nodes, uint16_t mode,
                                          esp_list* preemptable, esp_list** victims,
                                          OTHER_PARAMETERS) {
    esp_job_test test = {.job = job,
                         .nodes = nodes,
                         .min_nodes = min_nodes,
                         .max_nodes = max_nodes,
                         .wanted_nodes = wanted_nodes,
                         .mode = mode,
                         .preemptable = preemptable,
                         OTHER_INITIALISERS,
                         .status = SLURM_ERROR};
    // _resv_select() is choosing the cores of an advance reservation.
    if (job->job_id == 0 && job->details && !ESP_TAKES_WHOLE_NODES(job->details) && !victims) {
        esp_reserve_cores(job->partition, nodes, run_for_reservation, &test);
        return test.status;
    }
    if (is_left_to_slurm(job, max_nodes, mode, victims != NULL)) {
        return stock_job_test(job, nodes, min_nodes, max_nodes, wanted_nodes, mode, preemptable,
                              victims, OTHER_ARGUMENTS());
    }
    // Without AllowSpecResourcesUsage, cons_tres drops --core-spec at the start of its test. A view
    // is applied before that, and must not see it either.
    if (!(slurm_conf.conf_flags & ESP_JOBS_MAY_SPECIALISE)) job->details->core_spec = NO_VAL16;
    test.offered = bit_copy(nodes);
    test.start_time = job->start_time;
    test.memory = job->details->pn_min_memory;
    // The last run may have found a place that Espalier does not want.
    if (!esp_on_job_test(&test) && test.status == SLURM_SUCCESS) turn_down(&test);
    if (victims && test.victims) {
        if (!*victims) *victims = list_create(NULL);
        list_transfer(*victims, test.victims);
    }
    FREE_NULL_LIST(test.victims);
    FREE_NULL_BITMAP(test.offered);
    FREE_NULL_BITMAP(test.open_nodes);
    xfree(test.suspendable);
    return test.status;
}
