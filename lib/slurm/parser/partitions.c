// SPDX-License-Identifier: GPL-2.0-or-later
// slurmctld keeps the code that builds partitions to itself. This follows its
// _build_single_partitionline_info(), nodespec_to_hostlist() and build_part_bitmap().

#include <stdlib.h>
#include <string.h>

#include "slurm/parser/private.h"

static bool has_feature(const node_record_t* node, const char* feature) {
    const size_t length = strlen(feature);
    for (const char* item = node->features; item; item = strchr(item, ',')) {
        if (*item == ',') item++;
        if (strncmp(item, feature, length) == 0 && strcspn(item, ",") == length) return true;
    }
    return false;
}

// All of them, without a feature.
static void add_nodes(esp_hostlist names, const char* feature) {
    for (int number = 0; number < node_record_count; number++) {
        const node_record_t* node = node_record_table_ptr[number];
        if (!feature || has_feature(node, feature)) hostlist_push_host(names, node->name);
    }
}

// Null if it is no hostlist.
static esp_hostlist names_in(const char* nodes) {
    const bool all = xstrcasecmp(nodes, "ALL") == 0;
    esp_hostlist names = hostlist_create(all ? NULL : nodes);
    if (all) add_nodes(names, NULL);
    if (all || !names) return names;
    slurm_conf_nodeset_t** sets = NULL;
    for (int at = 0, count = slurm_conf_nodeset_array(&sets); at < count; at++) {
        const slurm_conf_nodeset_t* set = sets[at];
        if (!hostlist_delete_host(names, set->name)) continue;
        if (set->feature) add_nodes(names, set->feature);
        if (ESP_SINCE(23, 11) && xstrcasecmp(set->nodes, "ALL") == 0) {
            add_nodes(names, NULL);
        } else if (set->nodes) {
            hostlist_push(names, set->nodes);
        }
    }
#if ESP_HAS_HOSTLIST_FUNCTIONS
    if (xstrchr(nodes, '{') && esp_build_topology()) parse_hostlist_functions(&names);
#endif
    return names;
}

static bitstr_t* members_of(const slurm_conf_partition_t* partition) {
    bitstr_t* members = bit_alloc(MAX(node_record_count, 1));
    esp_hostlist names = names_in(partition->nodes);
    if (!names) {
        esp_fault("PartitionName", partition->name,
                  "partition %s has Nodes=%.200s, which is no hostlist; write one like n[1-4],n7",
                  partition->name, partition->nodes);
        return members;
    }
    esp_hostlist unknown = hostlist_create(NULL);
    for (char* name; (name = hostlist_shift(names)); free(name)) {
        const node_record_t* node = find_node_record2(name);
        // That function also finds a node by its NodeHostname, which a partition may not use.
        if (node && xstrcmp(node->name, name) == 0) {
            bit_set(members, node->index);
        } else {
            hostlist_push_host(unknown, name);
        }
    }
    if (hostlist_count(unknown) > 0) {
        char* list = hostlist_ranged_string_xmalloc(unknown);
        esp_fault("PartitionName", partition->name,
                  "partition %s names %.200s, which no NodeName or NodeSet line defines; correct "
                  "or remove that",
                  partition->name, list);
        xfree(list);
    }
    hostlist_destroy(unknown);
    hostlist_destroy(names);
    return members;
}

static const char* topology_of(const slurm_conf_partition_t* partition) {
#if ESP_SEVERAL_TOPOLOGIES
    return text_or_empty(partition->topology_name);
#else
    (void)partition;
    return "";
#endif
}

static void report(const slurm_conf_partition_t* partition) {
    bitstr_t* members = members_of(partition);
    char* numbers = bit_fmt_full(members);
    char* job_defaults = job_defaults_str(partition->job_defaults_list);
    const unsigned flags = (partition->default_flag ? PART_FLAG_DEFAULT : 0) |
                           (partition->lln_flag ? PART_FLAG_LLN : 0);
    esp_record(
        "partition\nname=%s\nnodes=%s\nflags=%u\ncr_type=%u\npriority_tier=%u\nmax_share=%u"
        "\nstate_up=%u\nmin_nodes=%u\nmax_nodes=%u\nmax_cpus_per_node=%u\nmax_time=%u"
        "\ndef_mem_per_cpu=%" PRIu64 "\nmax_mem_per_cpu=%" PRIu64
        "\njob_defaults=%s\ntopology=%s"
        "\ngives_way=%d",
        partition->name, text_or_empty(numbers), flags, partition->cr_type,
        partition->priority_tier, partition->max_share, partition->state_up, partition->min_nodes,
        partition->max_nodes, partition->max_cpus_per_node, partition->max_time,
        partition->def_mem_per_cpu, partition->max_mem_per_cpu, text_or_empty(job_defaults),
        topology_of(partition), esp_gives_way(slurm_conf.preempt_mode, partition->preempt_mode));
    xfree(job_defaults);
    xfree(numbers);
    FREE_NULL_BITMAP(members);
}

void esp_report_partitions(void) {
    slurm_conf_partition_t** partitions = NULL;
    const int count = slurm_conf_partition_array(&partitions);
    bool has_default = false;
    for (int at = 0; at < count; at++) {
        const slurm_conf_partition_t* partition = partitions[at];
        for (int before = 0; before < at; before++) {
            if (xstrcmp(partitions[before]->name, partition->name) != 0) continue;
            esp_fault("PartitionName", partition->name,
                      "partition %s is defined twice; merge the lines or rename one",
                      partition->name);
        }
        esp_check_weights("PartitionName", partition->name, partition->billing_weights_str);
        has_default |= partition->default_flag;
        report(partition);
    }
    if (count == 0 && !ESP_STARTS_EMPTY) {
        esp_fault("PartitionName", NULL,
                  "there is no partition; add a line like 'PartitionName=all Nodes=ALL "
                  "Default=YES'");
    } else if (!has_default) {
        esp_doubt("PartitionName", count > 0 ? partitions[0]->name : NULL,
                  "no partition is the default, so each job must name one; give one Default=YES");
    }
}
