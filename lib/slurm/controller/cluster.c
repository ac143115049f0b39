// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/controller/cluster.h"

#include "slurm/private_headers.h"

uint32_t esp_node_limit(void) {
    return node_record_count;
}

size_t esp_nodes_count(const esp_nodes* nodes) {
    return nodes ? bit_set_count((bitstr_t*)nodes) : 0;
}

size_t esp_nodes_list(const esp_nodes* nodes, uint32_t* numbers) {
    bitstr_t* bitmap = (bitstr_t*)nodes;
    const bitoff_t first = bitmap ? bit_ffs(bitmap) : -1;
    if (first < 0) return 0;
    size_t count = 0;
    for (bitoff_t at = first, last = bit_fls(bitmap); at <= last; at++) {
        if (bit_test(bitmap, at)) numbers[count++] = at;
    }
    return count;
}

size_t esp_nodes_words(const esp_nodes* nodes, const uint64_t** words) {
    *words = nodes ? esp_words_of((const bitstr_t*)nodes) : NULL;
    return nodes ? (bit_size((bitstr_t*)nodes) + 63) / 64 : 0;
}

bool esp_nodes_contain(const esp_nodes* nodes, uint32_t number) {
    bitstr_t* bitmap = (bitstr_t*)nodes;
    return bitmap && number < bit_size(bitmap) && bit_test(bitmap, number);
}

uint32_t esp_node_gpus(const node_record_t* node) {
    if (!esp_has_gres(node)) return 0;
    const uint64_t count = gres_node_config_cnt(node->gres_list, "gpu");
    return MIN(count, UINT16_MAX);
}

bool esp_node_read(uint32_t number, esp_node* node) {
    const node_record_t* slurm_node =
        number < esp_node_limit() ? node_record_table_ptr[number] : NULL;
    if (!slurm_node || !slurm_node->config_ptr) return false;
    // Slurm goes by slurm.conf in some checks and by what the node reported in others. With the
    // larger of the two, no job is refused that Slurm might take.
    *node =
        (esp_node){.cpus = MAX(slurm_node->cpus, slurm_node->config_ptr->cpus),
                   .threads_per_core = slurm_node->tpc,
                   .memory_mb = MAX(slurm_node->real_memory, slurm_node->config_ptr->real_memory),
                   .gpus = esp_node_gpus(slurm_node),
                   .weight = slurm_node->config_ptr->weight,
                   .features = text_or_empty(slurm_node->features),
                   .name = text_or_empty(slurm_node->name),
                   .gres = text_or_empty(slurm_node->config_ptr->gres),
                   .sockets = slurm_node->tot_sockets,
                   .cores_per_socket = slurm_node->cores,
                   .usable_memory_mb = slurm_node->real_memory -
                                       MIN(slurm_node->mem_spec_limit, slurm_node->real_memory)};
    return true;
}

void esp_clear_specialised_cores(const node_record_t* node, uint32_t count, bool at_most,
                                 bitstr_t* cores) {
    bitstr_t* usable = node->node_spec_bitmap;
    uint32_t cleared = 0;
    for (int core = 0; usable && core < MIN(node->tot_cores, bit_size(usable)); core++) {
        if (bit_test(usable, core) || (at_most && cleared == count)) continue;
        bit_clear(cores, core);
        cleared++;
    }
    // The rest in the order of _select_spec_cores() in slurmd. A 22.05 controller learns of that
    // choice only when the node registers.
    if (cleared >= count) return;
    const bool from_start = xstrcasestr(slurm_conf.sched_params, "spec_cores_first") != NULL;
    for (int turn = 0; turn < node->tot_cores && cleared < count; turn++) {
        const int place = from_start ? turn : node->tot_cores - 1 - turn;
        const int core = place % node->tot_sockets * node->cores + place / node->tot_sockets;
        if (!bit_test(cores, core)) continue;
        bit_clear(cores, core);
        cleared++;
    }
}

size_t esp_node_specialised_cores(uint32_t number, uint32_t* cores) {
    const node_record_t* node = node_record_table_ptr[number];
    if (!node->node_spec_bitmap && node->core_spec_cnt == 0) return 0;
    bitstr_t* specialised = bit_alloc(node->tot_cores);
    bit_set_all(specialised);
    esp_clear_specialised_cores(node, node->core_spec_cnt, false, specialised);
    bit_not(specialised);
    const size_t count = esp_nodes_list(nodes_of(specialised), cores);
    FREE_NULL_BITMAP(specialised);
    return count;
}

bool esp_nodes_may_join(void) {
    for (int number = 0; number < node_record_count; number++) {
        const node_record_t* node = node_record_table_ptr[number];
        if (!node || IS_NODE_DYNAMIC_NORM(node)) return true;
    }
    return false;
}

// The nodes of a hostlist that exist. `first_unknown`, unless null, gets the first name that does
// not, which the caller frees with free().
// Slurm keeps "n[1-100]" as one range, but "r[1-100]n1" as a hundred. The time to merge ranges
// grows with the square of their number.
static bool has_few_ranges(const char* list) {
    for (const char* end = list; (end = strchr(end, ']')); end++) {
        if (end[1] != ',' && end[1] != 0) return false;
    }
    return strlen(list) <= 16384;
}

bitstr_t* esp_nodes_named(const char* list, char** first_unknown) {
    if (!list || !*list) return NULL;
#if ESP_SINCE(23, 11)
    hostlist_t* names = hostlist_create(list);
#else
    hostlist_t names = hostlist_create(list);
#endif
    if (!names) return NULL;
    if (has_few_ranges(list)) hostlist_uniq(names);
    // A list far longer than the cluster must repeat itself or name unknown nodes, and would only
    // cost time under the controller's locks.
    const bool too_long = hostlist_count(names) > 2 * node_record_count + 65536;
    bitstr_t* nodes = too_long ? NULL : bit_alloc(node_record_count);
    for (char* name; nodes && (name = hostlist_shift(names));) {
        const node_record_t* node = find_node_record2(name);
        if (node) bit_set(nodes, node->index);
        if (!node && first_unknown && !*first_unknown) {
            *first_unknown = name;
        } else {
            free(name);
        }
    }
    hostlist_destroy(names);
    return nodes;
}

bool esp_hostlist_read(const char* list, uint32_t* numbers, size_t* count, char* unknown,
                       size_t size) {
    char* missing = NULL;
    bitstr_t* nodes = esp_nodes_named(list, &missing);
    const bool whole = nodes && !missing;
    snprintf(unknown, size, "%s", text_or_empty(missing));
    *count = esp_nodes_list(nodes_of(nodes), numbers);
    free(missing);
    FREE_NULL_BITMAP(nodes);
    return whole;
}

bool esp_user_id(const char* name, uint32_t* id) {
    uid_t found = 0;
    if (uid_from_string(name, &found) != 0) return false;
    *id = found;
    return true;
}

static bool priorities_are_flat(void) {
    const slurm_conf_t* conf = &slurm_conf;
    return xstrstr(conf->priority_type, "multifactor") && !conf->priority_weight_tres &&
           !(conf->priority_weight_age | conf->priority_weight_assoc | conf->priority_weight_fs |
             conf->priority_weight_js | conf->priority_weight_part | conf->priority_weight_qos);
}

esp_settings esp_settings_read(void) {
    static const char key[] = "bf_min_prio_reserve=";
    const char* setting = xstrcasestr(slurm_conf.sched_params, key);
    const long long priority = setting ? strtoll(setting + strlen(key), NULL, 10) : 0;
    return (esp_settings){.allocates_cores = esp_select_parameters(NULL) & (CR_CORE | CR_CPU),
                          .allocates_memory = esp_select_parameters(NULL) & CR_MEMORY,
                          .gres_types = text_or_empty(slurm_conf.gres_plugins),
                          .min_priority_to_reserve = MAX(priority, 0),
                          .priorities_are_flat = priorities_are_flat(),
                          .preempt_type = text_or_empty(slurm_conf.preempt_type)};
}

uint16_t esp_select_parameters(const part_record_t* partition) {
    return esp_parameters_in_force(slurm_conf.select_type_param,
                                   partition ? partition->cr_type : 0);
}

bool esp_partition_allocates_sockets(const esp_partition* partition) {
    return (esp_select_parameters((const part_record_t*)partition) & CR_SOCKET) != 0;
}

bool esp_partition_counts_memory(const esp_partition* partition) {
    return (esp_select_parameters((const part_record_t*)partition) & CR_MEMORY) != 0;
}

uint32_t esp_partition_tier(const esp_partition* partition) {
    return ((const part_record_t*)partition)->priority_tier;
}

bool esp_partition_forces_sharing(const esp_partition* partition) {
    return (((const part_record_t*)partition)->max_share & SHARED_FORCE) != 0;
}

bool esp_partition_gives_way(const esp_partition* partition) {
    return esp_gives_way(slurm_conf.preempt_mode, ((const part_record_t*)partition)->preempt_mode);
}

static int is_named(void* qos, void* name) {
    return xstrcasecmp(((const slurmdb_qos_rec_t*)qos)->name, name) == 0;
}

static int preempts(void* qos, void* victim) {
    bitstr_t* victims = ((const slurmdb_qos_rec_t*)qos)->preempt_bitstr;
    const uint32_t id = ((const slurmdb_qos_rec_t*)victim)->id;
    return victims && id < bit_size(victims) && bit_test(victims, id);
}

bool esp_qos_preempts(const char* preemptor, const char* victim) {
    assoc_mgr_lock_t locks = {.qos = READ_LOCK};
    assoc_mgr_lock(&locks);
    esp_list* all = assoc_mgr_qos_list;
    slurmdb_qos_rec_t* low = all ? list_find_first(all, is_named, (char*)victim) : NULL;
    bool found = low && esp_gives_way(slurm_conf.preempt_mode,
                                      low->preempt_mode ? low->preempt_mode : NO_VAL16);
    if (found) {
        slurmdb_qos_rec_t* high = *preemptor ? list_find_first(all, is_named, (char*)preemptor)
                                             : list_find_first(all, preempts, low);
        found = high && preempts(high, low);
    }
    assoc_mgr_unlock(&locks);
    return found;
}

bool esp_partition_is_exclusive(const esp_partition* partition) {
    return ((const part_record_t*)partition)->max_share == 0;
}

size_t esp_partition_count(void) {
    return list_count(part_list);
}

void esp_partitions_list(const esp_partition** partitions) {
    esp_list_iterator* each = list_iterator_create(part_list);
    for (const esp_partition* partition; (partition = list_next(each));) *partitions++ = partition;
    list_iterator_destroy(each);
}

const char* esp_partition_name(const esp_partition* partition) {
    return partition ? ((const part_record_t*)partition)->name : "";
}

const esp_nodes* esp_partition_nodes(const esp_partition* partition) {
    return nodes_of(((const part_record_t*)partition)->node_bitmap);
}

bool esp_choice_is_dictated(const part_record_t* partition, uint64_t job_flags, bool contiguous,
                            uint32_t distribution, bool wants_switches, uint32_t cpus) {
    return contiguous || (job_flags & SPREAD_JOB) ||
           (distribution & SLURM_DIST_STATE_BASE) == SLURM_DIST_ARBITRARY ||
           (slurm_conf.select_type_param & CR_LLN) ||
           (partition && ((partition->flags & PART_FLAG_LLN) || (partition->cr_type & CR_LLN))) ||
           xstrcasestr(slurm_conf.topology_param, "dragonfly") ||
           (!wants_switches && xstrcasestr(slurm_conf.topology_param, "TopoOptional")) ||
           (cpus <= 1 && xstrcasestr(slurm_conf.sched_params, "pack_serial_at_end"));
}
