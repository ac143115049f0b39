// SPDX-License-Identifier: GPL-2.0-or-later
// What stops slurmctld though its parser lets it pass. Each rule names the function that has it.

#include <ctype.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "slurm/parser/private.h"

// The first item of a list that is not accepted, or null. The caller frees it.
static char* first_refused(const char* list, const char* separators, bool (*accepts)(const char*)) {
    if (!list) return NULL;
    char* items = xstrdup(list);
    char* rest = NULL;
    char* item = strtok_r(items, separators, &rest);
    while (item && accepts(item)) item = strtok_r(NULL, separators, &rest);
    char* refused = xstrdup(item);
    xfree(items);
    return refused;
}

static bool counts_cpus(void) {
    return xstrstr(slurm_conf.select_type, "select/cons_") != NULL;
}

static bool is_unshared(const char* gres) {
    return xstrcmp(gres, "mps") != 0 && xstrcmp(gres, "shard") != 0;
}

// select_g_init(), select_p_node_init() and gres_init().
static void check_select(void) {
    const uint16_t units = slurm_conf.select_type_param & (CR_CPU | CR_CORE | CR_SOCKET);
    if (xstrcmp(slurm_conf.select_type, "select/linear") == 0 && units) {
        esp_fault("SelectTypeParameters", NULL,
                  "select/linear hands out whole nodes, and refuses CR_CPU, CR_Core and CR_Socket; "
                  "write SelectType=select/cons_tres");
    }
    if (counts_cpus() && slurm_conf.select_type_param && !units) {
        esp_fault("SelectTypeParameters", NULL,
                  "%s needs one of CR_CPU, CR_Core and CR_Socket in SelectTypeParameters; write "
                  "CR_Core_Memory, or CR_Core if memory is not to be counted",
                  slurm_conf.select_type);
    }
    char* shared = first_refused(slurm_conf.gres_plugins, ",", is_unshared);
    if (shared && xstrcmp(slurm_conf.select_type, "select/cons_tres") != 0) {
        esp_fault("GresTypes", NULL,
                  "%s shares GPUs, which only one plugin can; write SelectType=select/cons_tres",
                  shared);
    }
    xfree(shared);
}

// _build_license_list().
static bool is_licence(const char* item) {
    const char* count = strpbrk(item, ESP_SINCE(23, 11) ? ":= \t" : ": \t");
    if (!count) return true;
    char* end = NULL;
    return !isspace((unsigned char)*count) && (int32_t)strtol(count + 1, &end, 10) >= 0 && !*end;
}

static bool starts_with(const char* text, const char* start) {
    return xstrncasecmp(text, start, strlen(start)) == 0;
}

static bool is_built_in_tres(const char* item) {
    const char* names[] = {"billing", "cpu", "energy", "mem", "node", "pages", "vmem"};
    for (size_t at = 0; at < ARRAY_SIZE(names); at++) {
        if (xstrcasecmp(item, names[at]) == 0) return true;
    }
    return starts_with(item, "fs/disk");
}

// _init_tres().
static bool is_tres(const char* item) {
    const char* kinds[] = {"bb/", "fs/", "gres/", "ic/", "license/"};
    for (size_t at = 0; at < ARRAY_SIZE(kinds); at++) {
        if (starts_with(item, kinds[at])) return true;
    }
    return is_built_in_tres(item);
}

static void check_accounted_resources(void) {
    char* unknown = first_refused(slurm_conf.accounting_storage_tres, ",", is_tres);
    char* extra = first_refused(slurm_conf.accounting_storage_tres, ",", is_built_in_tres);
    if (unknown) {
        esp_fault("AccountingStorageTRES", NULL,
                  "'%.64s' is no kind of resource; write one like gres/gpu or license/NAME",
                  unknown);
    } else if (extra && !slurm_with_slurmdbd()) {
        esp_fault("AccountingStorageTRES", NULL,
                  "only slurmdbd can account for %.64s; remove that, or write "
                  "AccountingStorageType=accounting_storage/slurmdbd",
                  extra);
    }
    xfree(unknown);
    xfree(extra);
}

// _tres_weight_item(). Which resources slurmdbd knows cannot be told from here.
static bool is_weight(const char* item) {
    const char* value = strchr(item, '=');
    if (!value || !value[1]) return false;
    char* resource = xstrndup(item, value - item);
    char* unit = NULL;
    strtod(value + 1, &unit);
    const bool is_known = slurm_with_slurmdbd() ? is_tres(resource) : is_built_in_tres(resource);
    xfree(resource);
    return is_known && (!*unit || strchr("KMGTP", toupper((unsigned char)*unit)));
}

void esp_check_weights(const char* key, const char* name, const char* weights) {
    char* wrong = first_refused(weights, ",", is_weight);
    if (!wrong) return;
    esp_fault(key, name,
              "Slurm cannot read the weight '%.64s'; write RESOURCE=NUMBER, as in CPU=1,Mem=0.25G, "
              "for resources in AccountingStorageTRES",
              wrong);
    xfree(wrong);
}

// _controller_index().
static bool is_on_controller(void) {
    char host[HOST_NAME_MAX + 1] = "";
    char short_host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    gethostname_short(short_host, HOST_NAME_MAX);
    for (uint32_t at = 0; at < slurm_conf.control_cnt; at++) {
        const char* name = slurm_conf.control_machine[at];
        if (xstrcmp(name, host) == 0 || xstrcmp(name, short_host) == 0) return true;
    }
    return false;
}

// _verify_clustername().
static void check_saved_name(void) {
    char* path = xstrdup_printf("%s/clustername", slurm_conf.state_save_location);
    FILE* file = fopen(path, "re");
    char saved[512] = "";
    if (file && fgets(saved, sizeof saved, file)) saved[strcspn(saved, "|")] = '\0';
    if (*saved && xstrcmp(saved, slurm_conf.cluster_name) != 0) {
        saved[strcspn(saved, "\n")] = '\0';
        esp_fault("ClusterName", NULL,
                  "the saved state is that of cluster '%s'; restore that name, or if the change is "
                  "meant, remove %s",
                  saved, path);
    }
    if (file) fclose(file);
    xfree(path);
}

// set_slurmctld_state_loc(), which makes the folder but not its parent.
static void check_state_folder(void) {
    const char* path = slurm_conf.state_save_location;
    char* copy = xstrdup(path);
    struct stat status;
    const bool is_unusable =
        stat(path, &status) == 0
            ? !S_ISDIR(status.st_mode)
            : errno == ENOTDIR || (errno == ENOENT && stat(dirname(copy), &status) != 0);
    if (is_unusable) {
        esp_fault("StateSaveLocation", NULL,
                  "%s is no folder, and slurmctld cannot make it; make it, for SlurmUser", path);
    }
    xfree(copy);
}

void esp_check_host(void) {
    if (!is_on_controller()) return;
    check_state_folder();
    check_saved_name();
    const bool is_default = xstrcmp(slurm_conf.mail_prog, DEFAULT_MAIL_PROG) == 0;
    if (!is_default && access(slurm_conf.mail_prog, F_OK) != 0) {
        esp_doubt("MailProg", NULL, "there is no %s, so no mail is sent; correct the path",
                  slurm_conf.mail_prog);
    }
}

static bool is_set(const char* plugin) {
    return plugin && !xstrstr(plugin, "/none");
}

// main() and init() of priority/multifactor.
static void check_needs_of_slurmdbd(void) {
    if (slurm_with_slurmdbd()) return;
    const bool weighs = xstrcmp(slurm_conf.priority_type, "priority/multifactor") == 0;
    const struct {
        const char* key;
        bool is_used;
    } settings[] = {
        {.key = "AccountingStorageEnforce", .is_used = slurm_conf.accounting_storage_enforce},
        {.key = "JobAcctGatherType", .is_used = is_set(slurm_conf.job_acct_gather_type)},
        {.key = "PriorityWeightAge", .is_used = weighs && slurm_conf.priority_weight_age},
        {.key = "PriorityWeightFairshare", .is_used = weighs && slurm_conf.priority_weight_fs},
    };
    for (size_t at = 0; at < ARRAY_SIZE(settings); at++) {
        if (!settings[at].is_used) continue;
        esp_doubt(settings[at].key, NULL,
                  "slurmctld logs an error for %s without slurmdbd; remove the line, or write "
                  "AccountingStorageType=accounting_storage/slurmdbd",
                  settings[at].key);
    }
}

void esp_check_settings(void) {
    check_select();
    check_accounted_resources();
    check_needs_of_slurmdbd();
    char* licence = first_refused(slurm_conf.licenses, ",;", is_licence);
    if (licence) {
        esp_fault("Licenses", NULL, "Slurm cannot read the licence '%.64s'; write NAME:COUNT",
                  licence);
    }
    xfree(licence);
    if (xstrcmp(slurm_conf.priority_type, "priority/multifactor") == 0)
        esp_check_weights("PriorityWeightTRES", NULL, slurm_conf.priority_weight_tres);
    // _load_config() of sched/backfill.
    if (xstrcmp(slurm_conf.schedtype, "sched/backfill") == 0 &&
        xstrcasestr(slurm_conf.sched_params, "max_job_bf=") &&
        !xstrcasestr(slurm_conf.sched_params, "bf_max_job_test=")) {
        esp_fault("SchedulerParameters", NULL,
                  "Slurm has removed max_job_bf; write bf_max_job_test in its place");
    }
    // read_slurm_conf().
    if (ESP_HAS_STEP_MANAGER && xstrcasestr(slurm_conf.slurmctld_params, "enable_stepmgr") &&
        !(slurm_conf.prolog_flags & PROLOG_FLAG_CONTAIN)) {
        esp_fault("SlurmctldParameters", NULL,
                  "enable_stepmgr needs a step on each node; add PrologFlags=contain");
    }
#if ESP_HAS_ROUTE_PLUGINS
    // init() of route/topology.
    if (xstrcmp(slurm_conf.route_plugin, "route/topology") == 0 &&
        xstrcmp(slurm_conf.topology_plugin, "topology/tree") != 0) {
        esp_fault("RoutePlugin", NULL,
                  "route/topology needs a switch tree; remove this line, or write "
                  "TopologyPlugin=topology/tree");
    }
#endif
}

// _check_allocatable_sockets().
static bool has_a_whole_socket(const node_record_t* node) {
    if (!node->cpu_spec_list) return node->core_spec_cnt <= (node->tot_sockets - 1) * node->cores;
    bitstr_t* specialised = bit_alloc(node->cpus);
    bit_unfmt(specialised, node->cpu_spec_list);
    const int width = node->cores * node->threads;
    bool found = false;
    for (int socket = 0; socket < node->tot_sockets && !found; socket++) {
        found = socket * width >= node->cpus ||
                bit_set_count_range(specialised, socket * width, (socket + 1) * width) == 0;
    }
    FREE_NULL_BITMAP(specialised);
    return found;
}

// select_p_node_init(). The nodes of a line are alike, and their repeated message is shown once.
static void check_node(const node_record_t* node) {
    const config_record_t* line = node->config_ptr;
    if (!ESP_CPUS_MAY_BE_SOCKETS && node->cpus != node->tot_cores &&
        node->cpus != node->tot_cores * node->threads) {
        esp_fault("NodeName", node->name,
                  "%.64s has CPUs=%u, and %s counts only cores or threads; write CPUs=%u",
                  line->nodes, node->cpus, slurm_conf.select_type, node->tot_cores * node->threads);
    }
    if ((slurm_conf.select_type_param & CR_SOCKET) &&
        !(slurm_conf.conf_flags & ESP_JOBS_MAY_SPECIALISE) && !has_a_whole_socket(node)) {
        esp_fault("NodeName", node->name,
                  "%.64s has specialised cores on every socket, so CR_Socket leaves jobs none; "
                  "specialise fewer, or write AllowSpecResourcesUsage=YES",
                  line->nodes);
    }
}

void esp_check_nodes(void) {
    if (node_record_count == 0 && given32(slurm_conf.max_node_cnt) == 0 && !ESP_STARTS_EMPTY) {
        esp_fault("NodeName", NULL,
                  "there is no node; add the line that 'slurmd -C' prints on each");
    }
    for (int number = 0; counts_cpus() && number < node_record_count; number++)
        check_node(node_record_table_ptr[number]);
}
