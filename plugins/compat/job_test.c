// SPDX-License-Identifier: GPL-2.0-or-later
#include "compat/job_test.h"

#include <dlfcn.h>

#include "compat/callbacks.h"
#include "compat/offer_private.h"
#include "compat/view_private.h"

// The arguments that Espalier only passes on.
#if ESP_HOOK_IN_TOPOLOGY
#define OTHER_PARAMETERS resv_exc_t *reserved, will_run_data_t *will_run
#define OTHER_FIELDS      \
    resv_exc_t* reserved; \
    will_run_data_t* will_run;
#define OTHER_ARGUMENTS(from) from reserved, from will_run
#define CORES_ARE_RESERVED(test) ((test)->reserved && (test)->reserved->exc_cores)
#define MAY_SKIP_THE_PRESENT(test) ((test)->will_run && (test)->will_run->start > time(NULL))
#define HAS_LIST_OF_SIZES(job) ((job)->details->job_size_bitmap != NULL)
#else
#define OTHER_PARAMETERS bitstr_t* reserved
#define OTHER_FIELDS bitstr_t* reserved;
#define OTHER_ARGUMENTS(from) from reserved
#define CORES_ARE_RESERVED(test) ((test)->reserved != NULL)
#define MAY_SKIP_THE_PRESENT(test) false
#define HAS_LIST_OF_SIZES(job) false
#endif

struct esp_job_test {
    job_record_t* job;
    bitstr_t* nodes;
    uint32_t min_nodes;
    uint32_t max_nodes;
    uint32_t wanted_nodes;
    uint16_t mode;
    esp_list* preemptable;
    OTHER_FIELDS

    // As they were before the first run, which changes them.
    bitstr_t* offered;
    time_t start_time;
    uint64_t memory;

    // Of the last run.
    const esp_shortlist* shortlist;
    int status;
    esp_list* victims;
    bool leaves_cores;  // on its nodes, to the other side of a pool
};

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

// For "[a|b]" and "a*2" Slurm tests one feature at a time; the offered nodes tell which.
static void keep_feature_being_tried(const esp_job_test* test) {
    esp_list* features = test->job->details->feature_list_use;
    if (!features) return;
    bool one_at_a_time = false;
    esp_list_iterator* each = list_iterator_create(features);
    for (const job_feature_t* feature; (feature = list_next(each));) {
        one_at_a_time |= feature->count > 0 || feature->op_code == ESP_FEATURE_OP_MATCHING_OR;
    }
    list_iterator_reset(each);
    for (const job_feature_t* feature; one_at_a_time && (feature = list_next(each));) {
        bitstr_t* having = feature->node_bitmap_avail;
        if (having && bit_super_set(test->offered, having)) bit_and(test->nodes, having);
    }
    list_iterator_destroy(each);
}

static bool in_service_for(const job_record_t* job, int number) {
    const node_record_t* node = node_record_table_ptr[number];
    if (!node || IS_NODE_DOWN(node) || IS_NODE_DRAIN(node) || IS_NODE_FAIL(node) ||
        IS_NODE_FUTURE(node) || IS_NODE_NO_RESPOND(node)) {
        return false;
    }
    const slurmctld_resv_t* reservation = job->resv_ptr;
    if (reservation && reservation->node_bitmap) {
        if (bit_test(reservation->node_bitmap, number)) return true;
        if (!(reservation->flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES))) return false;
    }
    return !(node->node_state & (NODE_STATE_RES | NODE_STATE_MAINT));
}

static void widen_to_nodes_in_service(const esp_job_test* test) {
    job_record_t* job = test->job;
    if (!job->part_ptr->node_bitmap) return;
    for (int number = 0; number < node_record_count; number++) {
        if (bit_test(job->part_ptr->node_bitmap, number) && in_service_for(job, number)) {
            bit_set(test->nodes, number);
        }
    }
    if (job->details->exc_node_bitmap) bit_and_not(test->nodes, job->details->exc_node_bitmap);
    job_req_node_filter(job, test->nodes, true);
    keep_feature_being_tried(test);
}

static void run_stock(esp_job_test* test, uint16_t mode, esp_list* preemptable, bool one_node) {
    const esp_shortlist* only = test->shortlist;
    esp_hidden_row* hidden = only ? esp_rows_hide(only->nodes, only->count) : NULL;
    test->status = stock_job_test(test->job, test->nodes, test->min_nodes,
                                  one_node ? 1 : test->max_nodes, one_node ? 1 : test->wanted_nodes,
                                  mode, preemptable, &test->victims, OTHER_ARGUMENTS(test->));
    esp_rows_show(hidden);
}

static void run_in_view(esp_job_test* test, uint16_t mode, esp_list* preemptable,
                        const esp_view* view) {
    job_record_t* job = test->job;
    const bool looks_ahead =
        (mode == SELECT_MODE_WILL_RUN && !(job->bit_flags & TEST_NOW_ONLY)) || preemptable;
    esp_applied_view applied = esp_view_apply(view, job, test->nodes, mode, looks_ahead);
    esp_list* useful = preemptable ? esp_view_useful_victims(&applied, preemptable) : NULL;
    run_stock(test, mode, useful, view->one_node);
    FREE_NULL_LIST(useful);

    const bool laid_out =
        test->status == SLURM_SUCCESS && mode == SELECT_MODE_RUN_NOW && job->job_resrcs;
    if (laid_out) esp_view_settle(&applied, CORES_ARE_RESERVED(test));
    test->leaves_cores = laid_out && esp_view_leaves_cores(&applied);
    esp_view_undo(&applied);
}

static void start_afresh(esp_job_test* test, const esp_trial* trial) {
    bit_copybits(test->nodes, test->offered);
    test->job->start_time = test->start_time;
    test->job->details->pn_min_memory = test->memory;
    test->shortlist = trial->shortlist;
    test->status = SLURM_ERROR;
    test->leaves_cores = false;
    FREE_NULL_LIST(test->victims);
    if (trial->shortlist) {
        bit_clear_all(test->nodes);
        for (size_t at = 0; at < trial->shortlist->count; at++) {
            bit_set(test->nodes, trial->shortlist->nodes[at]);
        }
    } else if (trial->on_nodes_in_service) {
        widen_to_nodes_in_service(test);
    }
}

bool esp_test_is_only_of_the_present(const esp_job_test* test, esp_trial trial) {
    return !(trial.may_preempt && esp_test_can_preempt(test)) &&
           (trial.question == ESP_START_NOW ||
            (trial.question == ESP_START_WHEN && (test->job->bit_flags & TEST_NOW_ONLY)));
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
    esp_list* preemptable = trial.may_preempt && !trial.shortlist ? test->preemptable : NULL;
    const uint64_t added_flags = trial.shortlist ? TEST_NOW_ONLY & ~job->bit_flags : 0;
    job->bit_flags |= added_flags;
    if (trial.view) {
        run_in_view(test, modes[trial.question], preemptable, trial.view);
    } else {
        run_stock(test, modes[trial.question], preemptable, false);
    }
    job->bit_flags &= ~added_flags;
    const uint32_t victims = test->victims ? list_count(test->victims) : 0;
    return (esp_outcome){
        .fits = test->status == SLURM_SUCCESS,
        .start = job->start_time,
        .victims = victims,
        .is_hollow = trial.question == ESP_START_NOW && victims == 0 && !job->job_resrcs};
}

void esp_test_open_nodes(esp_job_test* test) {
    if (test->status == SLURM_SUCCESS && test->leaves_cores) esp_view_open_nodes(test->job);
}

ESP_EXPORT int espalier_select_p_job_test(job_record_t* job, bitstr_t* nodes, uint32_t min_nodes,
                                          uint32_t max_nodes, uint32_t wanted_nodes, uint16_t mode,
                                          esp_list* preemptable, esp_list** victims,
                                          OTHER_PARAMETERS) {
    // Reservations are chosen through a job with no id; burst buffer jobs want no nodes.
    const bool known_mode = mode == SELECT_MODE_RUN_NOW || mode == SELECT_MODE_WILL_RUN ||
                            mode == SELECT_MODE_TEST_ONLY;
    if (job->job_id == 0 || !job->details || !job->part_ptr || max_nodes == 0 || !known_mode) {
        return stock_job_test(job, nodes, min_nodes, max_nodes, wanted_nodes, mode, preemptable,
                              victims, OTHER_ARGUMENTS());
    }
    esp_job_test test = {job,
                         nodes,
                         min_nodes,
                         max_nodes,
                         wanted_nodes,
                         mode,
                         preemptable,
                         OTHER_ARGUMENTS(),
                         .offered = bit_copy(nodes),
                         .start_time = job->start_time,
                         .memory = job->details->pn_min_memory,
                         .status = SLURM_ERROR};
    if (!esp_on_job_test(&test) && test.status == SLURM_SUCCESS) {
        // The last run found a place that Espalier turned down.
        free_job_resources(&job->job_resrcs);
        job->start_time = test.start_time;
        FREE_NULL_LIST(test.victims);
        test.status = SLURM_ERROR;
    }
    if (victims && test.victims) {
        if (!*victims) *victims = list_create(NULL);
        list_transfer(*victims, test.victims);
    }
    FREE_NULL_LIST(test.victims);
    FREE_NULL_BITMAP(test.offered);
    return test.status;
}
