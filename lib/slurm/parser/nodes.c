// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>

#include "slurm/parser/private.h"
#include "src/common/strnatcmp.h"

// A node's record needs a select plugin. Slurm's own cons_tres serves whatever the file names,
// which is judged apart.
static void load_select_and_gres(void) {
#if ESP_SINCE(25, 5)
    // Only the controller can load one now, and only there does gres_init() ask for it.
    const uint32_t posing_as = slurm_daemon;
    slurm_daemon = 0;
    gres_init();
    slurm_daemon = posing_as;
#else
    char* named = slurm_conf.select_type;
    slurm_conf.select_type = xstrdup("select/cons_tres");
    select_g_init(true);
    gres_init();
    xfree(slurm_conf.select_type);
    slurm_conf.select_type = named;
#endif
}

static int by_name(const void* left, const void* right) {
    return strnatcmp((*(node_record_t* const*)left)->name, (*(node_record_t* const*)right)->name);
}

// As _sort_node_record_table_ptr().
static void sort_nodes(void) {
    if (node_record_count == 0) return;
    qsort(node_record_table_ptr, node_record_count, sizeof(node_record_t*), by_name);
    for (int number = 0; number < node_record_count; number++)
        node_record_table_ptr[number]->index = number;
    rehash_node();
}

// As _handle_downnodes_line().
static void apply_down_nodes(const slurm_conf_downnodes_t* line) {
    const uint32_t state =
        line->state ? state_str2int(line->state, line->nodenames) : NODE_STATE_DOWN;
    esp_hostlist names = state != NO_VAL ? hostlist_create(line->nodenames) : NULL;
    if (!names) return;
    for (char* name; (name = hostlist_shift(names)); free(name)) {
        node_record_t* node = find_node_record2(name);
        if (!node) error("DownNodes=%s names %s, which is not defined", line->nodenames, name);
        if (node && state != NODE_STATE_UNKNOWN) node->node_state = state;
    }
    hostlist_destroy(names);
}

bool esp_build_nodes(const char* stock_folder) {
    xfree(slurm_conf.plugindir);
    slurm_conf.plugindir = xstrdup(stock_folder);
    load_select_and_gres();
    init_node_conf();
#if ESP_SINCE(24, 11)
    if (build_all_nodeline_info(false, 0) != SLURM_SUCCESS) return false;
#else
    build_all_nodeline_info(false, 0);
#endif
    sort_nodes();
    slurm_conf_downnodes_t** lines = NULL;
    for (int at = 0, count = slurm_conf_downnodes_array(&lines); at < count; at++)
        apply_down_nodes(lines[at]);
    for (int number = 0; number < node_record_count; number++) {
        node_record_t* node = node_record_table_ptr[number];
        gres_init_node_config(node->config_ptr->gres, &node->gres_list);
    }
    return true;
}

static uint32_t cores_per_gpu(const node_record_t* node) {
#if ESP_RESTRICTS_CORES
    return node->res_cores_per_gpu;
#else
    (void)node;
    return 0;
#endif
}

static const char* topology_of(const node_record_t* node) {
#if ESP_SEVERAL_TOPOLOGIES
    return text_or_empty(node->topology_str);
#else
    (void)node;
    return "";
#endif
}

void esp_report_nodes(void) {
    for (int number = 0; number < node_record_count; number++) {
        const node_record_t* node = node_record_table_ptr[number];
        const config_record_t* line = node->config_ptr;
        esp_record("node\nname=%s\nsockets=%u\ncores=%u\ntpc=%u\ncpus=%u\nreal_memory=%" PRIu64
                   "\nmem_spec_limit=%" PRIu64
                   "\ncore_spec_cnt=%u\ncpu_spec_list=%s\nweight=%u"
                   "\nfeatures=%s\ngres=%s\ncores_per_gpu=%u\nnode_state=%u\ntopology=%s",
                   node->name, node->tot_sockets, node->cores, node->tpc, node->cpus,
                   node->real_memory, node->mem_spec_limit, line->core_spec_cnt,
                   text_or_empty(line->cpu_spec_list), line->weight, text_or_empty(node->features),
                   text_or_empty(line->gres), cores_per_gpu(node), node->node_state,
                   topology_of(node));
    }
}
