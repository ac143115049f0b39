// SPDX-License-Identifier: GPL-2.0-or-later
// An advance reservation of cores is chosen under a view, as a job is. Slurm holds the node write
// lock then, but only reads jobs, so the view changes nothing but nodes.

#include <dlfcn.h>

#include "slurm/controller/callbacks.h"
#include "slurm/controller/job_test/private.h"
#include "slurm/controller/view/private.h"

struct esp_reservation {
    bitstr_t* nodes;
    void (*choose)(void*);
    void* context;
    bool chosen;
};

void esp_reservation_choose(esp_reservation* reservation, const esp_view* view) {
    esp_applied_view applied = esp_view_apply_to_cores(view, reservation->nodes);
    reservation->choose(reservation->context);
    reservation->chosen = true;
    esp_view_undo(&applied);
}

void esp_reserve_cores(const char* partition, bitstr_t* nodes, void (*choose)(void*),
                       void* context) {
    esp_reservation reservation = {.nodes = nodes, .choose = choose, .context = context};
    // Slurm fills in the default partition where the admin named none.
    const bool named = partition && xstrcmp(partition, default_part_name) != 0;
    esp_on_core_reservation(&reservation, named ? partition : "");
    if (!reservation.chosen) choose(context);
}

#if ESP_RESERVATIONS_USE_JOB_TEST

bool esp_attach_reservations(void* stock_plugin) {
    (void)stock_plugin;
    return true;
}

#else

static bitstr_t* (*stock_resv_test)(resv_desc_msg_t*, uint32_t, bitstr_t*, bitstr_t**);

bool esp_attach_reservations(void* stock_plugin) {
    stock_resv_test = (typeof(stock_resv_test))dlsym(stock_plugin, "select_p_resv_test");
    return stock_resv_test != NULL;
}

typedef struct {
    resv_desc_msg_t* wanted;
    uint32_t node_count;
    bitstr_t* nodes;
    bitstr_t** cores;
    bitstr_t* chosen;
} stock_call;

static void call_stock(void* context) {
    stock_call* call = context;
    call->chosen = stock_resv_test(call->wanted, call->node_count, call->nodes, call->cores);
}

ESP_EXPORT bitstr_t* espalier_select_p_resv_test(resv_desc_msg_t* wanted, uint32_t node_count,
                                                 bitstr_t* nodes, bitstr_t** cores) {
    if (!wanted->core_cnt) return stock_resv_test(wanted, node_count, nodes, cores);
    stock_call call = {.wanted = wanted, .node_count = node_count, .nodes = nodes, .cores = cores};
    esp_reserve_cores(wanted->partition, nodes, call_stock, &call);
    return call.chosen;
}

#endif
