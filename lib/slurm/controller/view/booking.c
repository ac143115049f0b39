// SPDX-License-Identifier: GPL-2.0-or-later
// Where Slurm knows nothing of a node's GPUs but their number, its test only counts them. That is
// so until the node has registered, and on 22.05 for good if gres.conf has no Type= and no Cores=.
// The job then gets the first free ones when Slurm books it. So the GPUs that its view hid, whose
// shares it did not get, must seem to be taken at that moment too.

#include <dlfcn.h>

#include "slurm/controller/view/private.h"

typedef struct {
    uint32_t number;
    uint64_t gpus;
} hidden_on_node;

// Of the last run of a test, which is the one that a start follows. Under the node write lock.
static struct {
    const job_record_t* job;
    hidden_on_node* nodes;
    size_t count;
} last_run;

static int (*stock_book)(job_record_t*);

bool esp_attach_booking(void* stock_plugin) {
    stock_book = (typeof(stock_book))dlsym(stock_plugin, "select_p_select_nodeinfo_set");
    return stock_book != NULL;
}

void esp_booking_forget(void) {
    xfree(last_run.nodes);
    last_run.job = NULL;
    last_run.count = 0;
}

void esp_booking_prepare(const esp_applied_view* applied) {
    esp_booking_forget();
    if (!applied->view->picks_gpus) return;
    last_run.job = applied->job;
    last_run.nodes = xcalloc(applied->job->job_resrcs->nhosts + 1, sizeof(hidden_on_node));
    for (esp_holding_cursor at = esp_holdings_of(applied->job); esp_next_holding(&at);) {
        const esp_viewed_node* viewed = esp_view_find(applied, at.number);
        if (!viewed || !viewed->hidden_gpus) continue;
        last_run.nodes[last_run.count++] =
            (hidden_on_node){.number = at.number, .gpus = viewed->hidden_gpus};
    }
}

// The bits of a node's GPUs that are in use; null if Slurm's test has picked the job's.
static bitstr_t* unpicked_gpus(uint32_t number) {
    const gres_node_state_t* have =
        number < (uint32_t)node_record_count ? esp_gpus_of(node_record_table_ptr[number]) : NULL;
    return have && have->topo_cnt == 0 ? have->gres_bit_alloc : NULL;
}

// Returns those that it has changed.
static uint64_t mark(uint32_t number, uint64_t gpus, bool as_taken) {
    bitstr_t* taken = unpicked_gpus(number);
    uint64_t changed = 0;
    for (int device = 0; taken && device < MIN(bit_size(taken), 64); device++) {
        if (!(gpus >> device & 1) || !!bit_test(taken, device) == as_taken) continue;
        if (as_taken) bit_set(taken, device);
        if (!as_taken) bit_clear(taken, device);
        changed |= UINT64_C(1) << device;
    }
    return changed;
}

ESP_EXPORT int espalier_select_p_select_nodeinfo_set(job_record_t* job) {
    if (job != last_run.job) return stock_book(job);
    // A job with whole nodes gets all their GPUs.
    if (!job->job_resrcs || ESP_TAKES_WHOLE_NODES(job->job_resrcs)) last_run.count = 0;
    hidden_on_node* const end = last_run.nodes + last_run.count;
    for (hidden_on_node* node = last_run.nodes; node < end; node++)
        node->gpus = mark(node->number, node->gpus, true);
    const int status = stock_book(job);
    for (hidden_on_node* node = last_run.nodes; node < end; node++)
        mark(node->number, node->gpus, false);
    esp_booking_forget();
    return status;
}
