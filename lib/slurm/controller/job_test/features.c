// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a job's constraint, which Slurm keeps as a list of features. Each has the operator that
// follows it, and the depth of parentheses after it.

#include "slurm/controller/job_test/private.h"

// Counts the alternatives, and sets `nodes` to those of the wanted one.
static unsigned scan_alternatives(esp_list* features, unsigned wanted, bitstr_t** nodes) {
    if (!features) return 0;
    unsigned count = 0;
    bool after_bar = false;
    int joined_by = FEATURE_OP_AND;
    bitstr_t* term = NULL;  // one feature, or several in parentheses
    esp_list_iterator* each = list_iterator_create(features);
    for (const job_feature_t* feature; (feature = list_next(each));) {
        if (count + 1 == wanted && feature->node_bitmap_avail) {
            if (!term) {
                term = bit_copy(feature->node_bitmap_avail);
            } else if (joined_by == FEATURE_OP_AND) {
                bit_and(term, feature->node_bitmap_avail);
            } else {
                bit_or(term, feature->node_bitmap_avail);
            }
        }
        joined_by = feature->op_code;
        if (feature->paren > 0) continue;
        const bool before_bar = feature->op_code == ESP_FEATURE_OP_MATCHING_OR;
        if ((before_bar || after_bar) && ++count == wanted) {
            *nodes = term;
            term = NULL;
        }
        after_bar = before_bar;
        FREE_NULL_BITMAP(term);
    }
    list_iterator_destroy(each);
    FREE_NULL_BITMAP(term);
    return count;
}

bitstr_t* esp_nodes_of_alternative(esp_list* features, unsigned alternative) {
    bitstr_t* nodes = NULL;
    scan_alternatives(features, alternative, &nodes);
    return nodes;
}

unsigned esp_count_alternatives(esp_list* features) {
    bitstr_t* none = NULL;
    return scan_alternatives(features, 0, &none);
}

static int is_intricate(void* entry, void* unused) {
    (void)unused;
    const job_feature_t* feature = entry;
    return feature->count > 0 || feature->changeable || feature->op_code == FEATURE_OP_XAND;
}

bool esp_features_are_intricate(esp_list* features) {
    return features && list_find_first(features, is_intricate, NULL);
}
