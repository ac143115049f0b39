// SPDX-License-Identifier: GPL-2.0-or-later
// Compares Slurm's structures with the headers' idea of them. Until a structure's size is known to
// be right, no pointer in it is followed.

#include "slurm/controller/header_check.h"

#include "slurm/controller/topologies.h"
#include "slurm/shadow/conf_check.h"
#include "src/common/env.h"

// Far more than any of Slurm's structures takes.
enum { ROOM = 1 << 16, FILLER = 0xa5 };

// Each is checked once, as soon as there is one. Guarded by the write lock on nodes or partitions.
static bool nodes_checked, partitions_checked;

static bool differs(const char* type, const char* how) {
    error(ESP_OTHER_HEADERS, type, how);
    return false;
}

static bool same_size(const char* type, size_t in_slurm, size_t in_headers) {
    if (in_slurm == in_headers) return true;
    char how[96];
    snprintf(how, sizeof how, ESP_OTHER_SIZE, in_slurm, in_headers);
    return differs(type, how);
}

static bool same_fields(const char* type, bool as_expected) {
    return as_expected || differs(type, "has its fields in other places");
}

// For what Slurm has allocated, which keeps its size beside it.
#define SIZE_MATCHES(type, structure) same_size(#type, xsize((void*)(structure)), sizeof(type))
#define TABLE_MATCHES(type, table, count) \
    (!(table) || (count) == 0 || same_size(#type, xsize((void*)(table)) / (count), sizeof(type)))

static void init_description(void* structure) {
    slurm_init_job_desc_msg(structure);
}

static void init_association(void* structure) {
    slurmdb_init_assoc_rec(structure, false);
}

static void init_qos(void* structure) {
    slurmdb_init_qos_rec(structure, false, NO_VAL);
}

// The init functions above begin with a memset() of the whole structure, which shows its size.
static size_t size_cleared_by(void (*init)(void*), unsigned char* room) {
    memset(room, FILLER, ROOM);
    init(room);
    size_t size = ROOM;
    while (size > 0 && room[size - 1] == FILLER) size--;
    return size;
}

static bool bitmaps_are_as_expected(void) {
    bitstr_t* sample = bit_alloc(70);
    bit_set(sample, 67);
    const uint64_t* words = esp_words_of(sample);
    const bool expected = sample[1] == 70 && words[0] == 0 && words[1] == 8;
    FREE_NULL_BITMAP(sample);
    return expected;
}

bool esp_messages_match_headers(void) {
    char how[96];
    if (!esp_conf_matches(how, sizeof how)) return differs("slurm_conf_t", how);
    void* room = xmalloc(ROOM);
    const job_desc_msg_t* job = room;
    const bool match =
        same_fields("bitstr_t", bitmaps_are_as_expected()) &&
        same_size("slurmdb_assoc_rec_t", size_cleared_by(init_association, room),
                  sizeof(slurmdb_assoc_rec_t)) &&
        same_size("slurmdb_qos_rec_t", size_cleared_by(init_qos, room),
                  sizeof(slurmdb_qos_rec_t)) &&
        same_size("job_desc_msg_t", size_cleared_by(init_description, room), sizeof *job) &&
        same_fields("job_desc_msg_t", job->min_cpus == NO_VAL && job->shared == NO_VAL16 &&
                                          job->pn_min_memory == NO_VAL64 && !job->partition &&
                                          !job->spank_job_env);
    xfree(room);
    return match;
}

static int is_same(void* one, void* other) {
    return one == other;
}

static bool gres_matches(esp_list* of_node) {
    const gres_state_t* gres = of_node ? list_peek(of_node) : NULL;
    return !gres || (SIZE_MATCHES(gres_state_t, gres) &&
                     (!gres->gres_data || SIZE_MATCHES(gres_node_state_t, gres->gres_data)));
}

static bool nodes_match(void) {
    for (int number = 0; number < node_record_count; number++) {
        const node_record_t* node = node_record_table_ptr[number];
        if (!node) continue;
        nodes_checked = true;
        return SIZE_MATCHES(node_record_t, node) &&
               same_fields("node_record_t",
                           node->magic == NODE_MAGIC && (int)node->index == number &&
                               list_find_first(config_list, is_same, node->config_ptr)) &&
               SIZE_MATCHES(config_record_t, node->config_ptr) &&
               same_fields("config_record_t", node->config_ptr->magic == CONFIG_MAGIC) &&
               gres_matches(node->gres_list);
    }
    return true;
}

static bool partitions_match(void) {
    const part_record_t* partition = part_list ? list_peek(part_list) : NULL;
    partitions_checked = partition != NULL;
    return !partition || (SIZE_MATCHES(part_record_t, partition) &&
                          same_fields("part_record_t", partition->magic == PART_MAGIC &&
                                                           partition->state_up <= PARTITION_UP));
}

static bool switches_match(void) {
    for (size_t at = 0; at < esp_topology_count(); at++) {
#if ESP_SEVERAL_TOPOLOGIES
        const void* tree = esp_tree_context(at);
        if (tree && !SIZE_MATCHES(tree_context_t, tree)) return false;
#endif
        if (!TABLE_MATCHES(switch_record_t, esp_switch_array(at), esp_switch_count(at)))
            return false;
    }
    return true;
}

bool esp_cluster_matches_headers(void) {
    return (nodes_checked || nodes_match()) && (partitions_checked || partitions_match()) &&
           switches_match();
}

static bool job_matches(const job_record_t* job) {
    if (!SIZE_MATCHES(job_record_t, job) || !same_fields("job_record_t", job->magic == JOB_MAGIC))
        return false;
    return !job->details ||
           (same_size("job_details_t", xsize(job->details), sizeof *job->details) &&
            same_fields("job_details_t", job->details->magic == DETAILS_MAGIC));
}

#if ESP_SINCE(24, 5)

// A job_record_t that does not match cannot be freed; the controller is about to stop.
static bool new_job_matches(void) {
    const time_t before = time(NULL);
    job_record_t* job = job_record_create();
    const bool match =
        SIZE_MATCHES(job_record_t, job) &&
        same_fields("job_record_t", job->array_task_id == NO_VAL && job->details &&
                                        job->prio_factors && job->requid == (uint32_t)-1 &&
                                        job->site_factor == NICE_OFFSET && job->step_list) &&
        job_matches(job) &&
        same_fields("job_details_t", labs(job->details->submit_time - before) < 24L * 3600);
    if (!match) return false;
    FREE_NULL_LIST(job->step_list);
    xfree(job->prio_factors);
    xfree(job->details);
    xfree(job);
    return true;
}

#else

// Without job_record_create(), Slurm makes a job_record_t only for a real job. So two of its
// functions are given a blank one, with a few of the last fields set where the headers have them,
// and must find them there. If they look elsewhere they find zeros or a small text, and do no harm.
static bool finds_late_counts(job_record_t* job) {
    job->tres_alloc_cnt = xcalloc(g_tres_count + 1, sizeof(uint64_t));
    job->tres_alloc_cnt[TRES_ARRAY_CPU] = 1;
    set_job_tres_alloc_str(job, false);
    if (g_tres_count > 0 && !(job->tres_alloc_str && job->tres_fmt_alloc_str)) return false;
    xfree(job->tres_alloc_cnt);
    xfree(job->tres_alloc_str);
    xfree(job->tres_fmt_alloc_str);
    return true;
}

static bool finds_late_texts(job_record_t* job) {
    static char key[] = "key", folder[] = "folder";
    job->wckey = key;
    job->details = xmalloc(ROOM);
    job->details->work_dir = folder;
    char** variables = job_common_env_vars(job, false);
    const bool match =
        same_fields("job_record_t", !xstrcmp(getenvp(variables, "SLURM_WCKEY"), key)) &&
        same_fields("job_details_t", !xstrcmp(getenvp(variables, "SLURM_JOB_WORK_DIR"), folder));
    env_array_free(variables);
    xfree(job->details);
    return match;
}

static bool new_job_matches(void) {
    job_record_t* job = xmalloc(ROOM);
    const bool match = same_fields("job_record_t", finds_late_counts(job)) && finds_late_texts(job);
    xfree(job);
    return match;
}

#endif

static bool resources_match(void) {
    job_resources_t* resources = create_job_resources();
    const bool match = SIZE_MATCHES(job_resources_t, resources);
    xfree(resources);
    return match;
}

bool esp_jobs_match_headers(void) {
    const job_record_t* loaded = job_list ? list_peek(job_list) : NULL;
    return new_job_matches() && (!loaded || job_matches(loaded)) && resources_match();
}

bool esp_tables_match_headers(void* stock_plugin) {
    void* const* nodes = dlsym(stock_plugin, "select_node_usage");
    void* const* partitions = dlsym(stock_plugin, "select_part_record");
    return (!nodes || TABLE_MATCHES(node_use_record_t, *nodes, node_record_count)) &&
           (!partitions || !*partitions || SIZE_MATCHES(part_res_record_t, *partitions));
}
