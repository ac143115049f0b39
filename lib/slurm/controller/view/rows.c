// SPDX-License-Identifier: GPL-2.0-or-later
// _job_test() in cons_tres goes through the cores in use on every node of the cluster, however few
// nodes it is asked about. For a shortlist, the other nodes are hidden to save that time.

#include "slurm/controller/view/private.h"

struct esp_hidden_row {
    bitstr_t** whole;
    bitstr_t** shown;
    esp_hidden_row* next;
};

esp_hidden_row* esp_rows_hide(bitstr_t* shown_nodes) {
    esp_hidden_row* hidden = NULL;
    esp_rebuild_rows();
    for (part_res_record_t* part = *esp_partition_usage; part; part = part->next) {
        // part_data_sort_res() reorders several rows by their use, so those must stay whole.
        if (!part->row || part->num_rows != 1 || !part->row[0].row_bitmap) continue;
        esp_hidden_row* row = xmalloc(sizeof *row);
        *row = (esp_hidden_row){.whole = part->row[0].row_bitmap,
                                .shown = xcalloc(node_record_count, sizeof(bitstr_t*)),
                                .next = hidden};
        for (int node = 0; (node = esp_next_bit(shown_nodes, node)) >= 0; node++) {
            row->shown[node] = row->whole[node];
        }
        part->row[0].row_bitmap = row->shown;
        hidden = row;
    }
    return hidden;
}

void esp_rows_show(esp_hidden_row* hidden) {
    while (hidden) {
        esp_hidden_row* row = hidden;
        for (part_res_record_t* part = *esp_partition_usage; part; part = part->next) {
            if (part->row && part->row[0].row_bitmap == row->shown) {
                part->row[0].row_bitmap = row->whole;
            }
        }
        hidden = row->next;
        xfree(row->shown);
        xfree(row);
    }
}
