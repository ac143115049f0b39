// SPDX-License-Identifier: GPL-2.0-or-later
// The nodes that one trial looks at. Mostly they are those that Slurm offered. Where they are not,
// this repeats the filters of _build_node_list() and _pick_best_nodes() in its node_scheduler.c.

#include "slurm/controller/job_test/private.h"
#include "slurm/controller/view/private.h"

#if ESP_SINCE(23, 11)
#include "src/common/extra_constraints.h"
#endif

static bool is_on_preference(const esp_job_details* details) {
    return details->prefer && details->features_use == details->prefer;
}

// Not feature_list_use, where backfill's _try_sched() puts one alternative at a time.
static esp_list* whole_constraint(const esp_job_details* details) {
    return is_on_preference(details) ? details->prefer_list : details->feature_list;
}

bool esp_test_is_of_preferred_nodes(const esp_job_test* test) {
    return is_on_preference(test->job->details);
}

bool esp_test_depends_on_offer(const esp_job_test* test) {
    esp_list* features = whole_constraint(test->job->details);
    return features != test->job->details->feature_list_use ||
           esp_features_are_intricate(features) || esp_count_alternatives(features) > 0;
}

static void keep_nodes_with_extra(const job_record_t* job, bitstr_t* nodes) {
#if ESP_SINCE(23, 11)
    if (!job->extra_constraints) return;
    const node_record_t* node = NULL;
    for (int number = 0; (node = next_node_bitmap(nodes, &number)); number++) {
        if (!node->extra_data || !extra_constraints_test(job->extra_constraints, node->extra_data))
            bit_clear(nodes, number);
    }
#else
    (void)job;
    (void)nodes;
#endif
}

// Keeps the nodes that are large enough and have these features, which Slurm reads from the job.
static void keep_suitable(job_record_t* job, esp_list* features, bitstr_t* nodes) {
    esp_job_details* details = job->details;
    if (details->exc_node_bitmap) bit_and_not(nodes, details->exc_node_bitmap);
    keep_nodes_with_extra(job, nodes);
    esp_list* const in_use = details->feature_list_use;
    details->feature_list_use = features;
    job_req_node_filter(job, nodes, true);
    details->feature_list_use = in_use;
}

static void keep_alternative(esp_list* features, unsigned alternative, bitstr_t* nodes) {
    bitstr_t* having = esp_nodes_of_alternative(features, alternative);
    if (having) {
        bit_and(nodes, having);
    } else {
        bit_clear_all(nodes);
    }
    FREE_NULL_BITMAP(having);
}

// For "[a|b]" Slurm tests one alternative at a time; the offered nodes tell which. 0 if it has
// none.
static unsigned alternative_being_tried(const esp_job_test* test) {
    esp_list* features = test->job->details->feature_list_use;
    for (unsigned alternative = 1;; alternative++) {
        bitstr_t* having = esp_nodes_of_alternative(features, alternative);
        if (!having) return 0;
        const bool covers = bit_super_set(test->offered, having);
        FREE_NULL_BITMAP(having);
        if (covers) return alternative;
    }
}

// Slurm also tests each part of "a*2&b*1" by itself, and again the offered nodes tell which.
static void keep_features_being_tried(const esp_job_test* test) {
    esp_list* features = test->job->details->feature_list_use;
    if (!esp_features_are_intricate(features)) return;
    esp_list_iterator* each = list_iterator_create(features);
    for (const job_feature_t* feature; (feature = list_next(each));) {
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

static void pick_nodes_in_service(const esp_job_test* test, unsigned alternative) {
    job_record_t* job = test->job;
    for (int number = 0; number < node_record_count; number++) {
        if (bit_test(job->part_ptr->node_bitmap, number) && in_service_for(job, number)) {
            bit_set(test->nodes, number);
        }
    }
    esp_list* features =
        alternative ? whole_constraint(job->details) : job->details->feature_list_use;
    keep_suitable(job, features, test->nodes);
    if (!alternative) {
        keep_features_being_tried(test);
        alternative = alternative_being_tried(test);
    }
    if (alternative) keep_alternative(features, alternative, test->nodes);
}

static void keep_reserved_nodes(job_record_t* job, bitstr_t* nodes) {
    time_t now = time(NULL);
    bitstr_t* reserved = NULL;
    bool overlaps = false;
    if (job_test_resv(job, &now, false, &reserved, NULL, &overlaps, true) == SLURM_SUCCESS &&
        reserved) {
        bit_and(nodes, reserved);
    } else {
        bit_clear_all(nodes);
    }
    FREE_NULL_BITMAP(reserved);
}

// Keeps the powered-up nodes that Slurm would offer now if the job were a shared one, for all
// alternatives of its constraint. By now Slurm has taken others' reserved nodes, and those held for
// a job before this one, out of avail_node_bitmap, and those that another user owns out of
// share_node_bitmap.
static void keep_open(job_record_t* job, bitstr_t* nodes) {
    bit_and(nodes, avail_node_bitmap);
    bit_and(nodes, share_node_bitmap);
    bit_and_not(nodes, cg_node_bitmap);
    bit_and_not(nodes, ESP_NODES_DUE_FOR_REBOOT);
#if ESP_SINCE(25, 5)
    bit_and_not(nodes, external_node_bitmap);
#endif
    bitstr_t* asleep = bit_copy(ESP_POWERED_DOWN_NODES);
    bit_and(asleep, idle_node_bitmap);
    bit_and_not(nodes, asleep);
    FREE_NULL_BITMAP(asleep);
    if (bit_ffs(nodes) < 0) return;
    if (job->resv_name) keep_reserved_nodes(job, nodes);
    keep_suitable(job, job->details->feature_list_use, nodes);
}

static bitstr_t* open_nodes(esp_job_test* test) {
    if (test->open_nodes) return test->open_nodes;
    test->open_nodes = bit_copy(test->job->part_ptr->node_bitmap);
    keep_open(test->job, test->open_nodes);
    return test->open_nodes;
}

static bool can_tell_open_nodes(const esp_job_test* test) {
    return test->mode == SELECT_MODE_RUN_NOW && !test->job->reboot &&
           !esp_features_are_intricate(test->job->details->feature_list_use);
}

// Without preemption _pick_best_nodes() offers an exclusive job idle nodes only. Beside a pool, a
// node on which only the other side runs will do as well.
static bool was_offered_too_little(const esp_job_test* test, const esp_trial* trial) {
    const esp_job_details* details = test->job->details;
    return trial->view && trial->view->leaves_cores && details->share_res == 0 &&
           trial->view->all_cores && !slurm_preemption_enabled() && can_tell_open_nodes(test);
}

unsigned esp_test_alternatives(const esp_job_test* test, esp_trial trial) {
    esp_list* features = whole_constraint(test->job->details);
    const bool knowable = trial.on_nodes_in_service
                              ? !esp_features_are_intricate(features)
                              : trial.question == ESP_START_NOW && can_tell_open_nodes(test);
    return knowable ? esp_count_alternatives(features) : 0;
}

bool esp_test_hides_its_alternative(const esp_job_test* test) {
    return bit_ffs(test->offered) < 0;
}

static void pick_open_nodes(esp_job_test* test, const esp_view* view, unsigned alternative) {
    const esp_job_details* details = test->job->details;
    bit_copybits(test->nodes, open_nodes(test));
    if (details->share_res == 0 && !(view && view->all_cores))
        bit_and(test->nodes, idle_node_bitmap);
    if (alternative) keep_alternative(details->feature_list_use, alternative, test->nodes);
}

static void add_nodes_of_the_other_side(esp_job_test* test, const esp_view* view) {
    job_record_t* job = test->job;
    bitstr_t* more = bit_copy(job->part_ptr->node_bitmap);
    bit_and_not(more, test->offered);
    // First, since it leaves few nodes and does not read Slurm's records of them.
    esp_rows_keep_unused(view, more);
    keep_open(job, more);
    const unsigned alternative = alternative_being_tried(test);
    if (alternative) keep_alternative(job->details->feature_list_use, alternative, more);
    bit_or(test->nodes, more);
    FREE_NULL_BITMAP(more);
}

static void keep_to_view(bitstr_t* nodes, const esp_view* view) {
    if (!view || view->only_count == 0) return;
    bitstr_t* only = bit_alloc(bit_size(nodes));
    for (size_t at = 0; at < view->only_count; at++) bit_set(only, view->only_nodes[at]);
    bit_and(nodes, only);
    FREE_NULL_BITMAP(only);
}

void esp_test_pick_nodes(esp_job_test* test, const esp_trial* trial) {
    job_record_t* job = test->job;
    if (trial->shortlist) {
        bit_clear_all(test->nodes);
        for (size_t at = 0; at < trial->shortlist->count; at++) {
            bit_set(test->nodes, trial->shortlist->nodes[at]);
        }
        return;
    }
    bit_copybits(test->nodes, test->offered);
    if (!job->part_ptr->node_bitmap) return;
    if (trial->without_preference) {
        bit_copybits(test->nodes, job->part_ptr->node_bitmap);
        keep_suitable(job, job->details->feature_list, test->nodes);
    } else if (trial->on_nodes_in_service) {
        pick_nodes_in_service(test, trial->alternative);
    } else if (trial->alternative) {
        pick_open_nodes(test, trial->view, trial->alternative);
    } else if (was_offered_too_little(test, trial)) {
        add_nodes_of_the_other_side(test, trial->view);
    }
    keep_to_view(test->nodes, trial->view);
}
