// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/topologies.h"

#include <dlfcn.h>

#include "slurm/private_headers.h"

typedef struct {
    const switch_record_t* switches;
    int count;
} switch_table;

static bool is_tree(const char* plugin) {
    return xstrcmp(plugin, "topology/tree") == 0;
}

static bool is_flat(const char* plugin) {
    return !plugin || xstrstr(plugin, "/none") || xstrstr(plugin, "/" ESP_PLAIN_TOPOLOGY);
}

#if ESP_SEVERAL_TOPOLOGIES

// Slurm keeps its array of topologies to itself, so each is remembered as it passes through
// topology_p_build_config().
static topology_ctx_t** contexts;
static size_t context_count;
static bool nodes_moved;

typedef struct {
    int (*build_config)(topology_ctx_t*);
    int (*destroy_config)(topology_ctx_t*);
    int (*add_rm_node)(node_record_t*, char*, topology_ctx_t*);
} stock_functions;
static stock_functions stock_tree, stock_flat;

static const char* plugin_of(const topology_ctx_t* context) {
    return context->plugin ? context->plugin : slurm_conf.topology_plugin;
}

bool esp_context_is_tree(const topology_ctx_t* context) {
    return is_tree(plugin_of(context));
}

static const stock_functions* stock_for(const topology_ctx_t* context) {
    return esp_context_is_tree(context) ? &stock_tree : &stock_flat;
}

bool esp_attach_switch_table(void* stock_plugin) {
    stock_functions* stock = esp_plugin_is_tree(stock_plugin) ? &stock_tree : &stock_flat;
    *stock = (stock_functions){.build_config = dlsym(stock_plugin, "topology_p_build_config"),
                               .destroy_config = dlsym(stock_plugin, "topology_p_destroy_config"),
                               .add_rm_node = dlsym(stock_plugin, "topology_p_add_rm_node")};
    return stock->build_config && stock->destroy_config && stock->add_rm_node;
}

ESP_EXPORT int espalier_topology_p_build_config(topology_ctx_t* context) {
    int index = 0;
    if (topology_g_get(TOPO_DATA_TCTX_IDX, context->name, &index) == SLURM_SUCCESS) {
        context_count = MAX(context_count, (size_t)index + 1);
        xrecalloc(contexts, context_count, sizeof(topology_ctx_t*));
        contexts[index] = context;
    }
    return stock_for(context)->build_config(context);
}

ESP_EXPORT int espalier_topology_p_destroy_config(topology_ctx_t* context) {
    for (size_t at = 0; at < context_count; at++) {
        if (contexts[at] == context) contexts[at] = NULL;
    }
    return stock_for(context)->destroy_config(context);
}

ESP_EXPORT int espalier_topology_p_add_rm_node(node_record_t* node, char* unit,
                                               topology_ctx_t* context) {
    nodes_moved = true;
    return stock_for(context)->add_rm_node(node, unit, context);
}

bool esp_nodes_have_moved(void) {
    // Atomic, because submissions run side by side.
    return __atomic_exchange_n(&nodes_moved, false, __ATOMIC_RELAXED);
}

size_t esp_topology_count(void) {
    return context_count;
}

size_t esp_partition_topology(const esp_partition* partition) {
    return partition ? ((const part_record_t*)partition)->topology_idx : 0;
}

bool esp_topology_is_flat(size_t topology) {
    return contexts[topology] && is_flat(plugin_of(contexts[topology]));
}

const void* esp_tree_context(size_t topology) {
    const topology_ctx_t* context = contexts[topology];
    return context && esp_context_is_tree(context) ? context->plugin_ctx : NULL;
}

static switch_table table_of(size_t topology) {
    const tree_context_t* tree = esp_tree_context(topology);
    return tree ? (switch_table){.switches = tree->switch_table, .count = tree->switch_count}
                : (switch_table){0};
}

bool esp_tree_lacks_shadow(void) {
    // With topology.yaml, TopologyPlugin does not tell whether there is a tree.
    bool loaded = false;
    char* folders = xstrdup(slurm_conf.plugindir);
    char* rest = NULL;
    for (char* folder = strtok_r(folders, ":", &rest); folder && !loaded;
         folder = strtok_r(NULL, ":", &rest)) {
        char* path = xstrdup_printf("%s/topology_tree.so", folder);
        void* plugin = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
        loaded = plugin != NULL;
        if (plugin) dlclose(plugin);
        xfree(path);
    }
    xfree(folders);
    return loaded && !stock_tree.build_config;
}

#else

#if ESP_SWITCHES_IN_TREE_PLUGIN
static switch_record_t* const* stock_table;
static const int* stock_count;

bool esp_attach_switch_table(void* stock_plugin) {
    if (!esp_plugin_is_tree(stock_plugin)) return true;
    stock_table = dlsym(stock_plugin, "switch_record_table");
    stock_count = dlsym(stock_plugin, "switch_record_cnt");
    return stock_table && stock_count;
}
#else
static switch_record_t* const* const stock_table = &switch_record_table;
static const int* const stock_count = &switch_record_cnt;

bool esp_attach_switch_table(void* stock_plugin) {
    (void)stock_plugin;
    return true;
}
#endif

bool esp_nodes_have_moved(void) {
    return false;
}

size_t esp_topology_count(void) {
    return 1;
}

size_t esp_partition_topology(const esp_partition* partition) {
    (void)partition;
    return 0;
}

bool esp_topology_is_flat(size_t topology) {
    (void)topology;
    return is_flat(slurm_conf.topology_plugin);
}

static switch_table table_of(size_t topology) {
    (void)topology;
    if (!is_tree(slurm_conf.topology_plugin) || !stock_table) return (switch_table){0};
    return (switch_table){.switches = *stock_table, .count = *stock_count};
}

bool esp_tree_lacks_shadow(void) {
    return is_tree(slurm_conf.topology_plugin) && !stock_table;
}

#endif

bool esp_plugin_is_tree(void* stock_plugin) {
    return is_tree(dlsym(stock_plugin, "plugin_type"));
}

bool esp_range_stays_light(void) {
    return ESP_RANGE_STAYS_LIGHT;
}

const void* esp_switch_array(size_t topology) {
    return table_of(topology).switches;
}

size_t esp_switch_count(size_t topology) {
    const switch_table table = table_of(topology);
    return table.switches ? table.count : 0;
}

esp_switch esp_switch_read(size_t topology, size_t index) {
    const switch_record_t* switches = table_of(topology).switches;
    if (!switches) return (esp_switch){.name = ""};
    const switch_record_t* slurm_switch = &switches[index];
    if (slurm_switch->level == 0) {
        return (esp_switch){.name = slurm_switch->name,
                            .nodes = nodes_of(slurm_switch->node_bitmap)};
    }
    return (esp_switch){.name = slurm_switch->name,
                        .children = slurm_switch->switch_index,
                        .child_count = slurm_switch->num_switches};
}
