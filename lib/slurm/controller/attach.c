// SPDX-License-Identifier: GPL-2.0-or-later
// Joins the private library to the plugins, and makes sure that all of them are there.

#include "slurm/controller/attach.h"

#include <dlfcn.h>

#include "slurm/controller/callbacks.h"
#include "slurm/controller/header_check.h"
#include "slurm/private_headers.h"

static bool select_attached;
static bool submissions_are_readable;
static void* stock_select;
static int (*stock_node_init)(void);
static int (*stock_reconfigure)(void);
static int (*stock_job_begin)(job_record_t*);
static int (*stock_job_fini)(job_record_t*);
static int (*stock_job_resized)(job_record_t*, node_record_t*);
static int (*stock_job_expand)(job_record_t*, job_record_t*);
#if ESP_JOBS_GIVE_BACK_MEMORY
static void (*stock_job_mem_reduce)(job_record_t*);
#endif

#define FIND(stock, name) \
    ((stock_##name = (typeof(stock_##name))dlsym(stock, "select_p_" #name)) != NULL)

static void log_missing_shadow(const char* file_name, const char* setting) {
    Dl_info self = {0};
    dladdr(&select_attached, &self);
    const char* slash = self.dli_fname ? strrchr(self.dli_fname, '/') : NULL;
    const int length = slash ? (int)(slash - self.dli_fname) : 0;
    error(
        "espalier: Espalier's %s is not in force (PluginDir=%s). In slurm.conf set %s and put "
        "%.*s first in PluginDir, then restart slurmctld; if it is first already, reinstall "
        "Espalier, built for Slurm " SLURM_VERSION_STRING,
        file_name, slurm_conf.plugindir, setting, length, slash ? self.dli_fname : "");
}

ESP_EXPORT bool espalier_attach_select(void* stock) {
    // Slurm loads every select plugin that it finds, to read other clusters' messages.
    if (xstrcmp(slurm_conf.select_type, "select/cons_tres") != 0) return false;
#if ESP_JOBS_GIVE_BACK_MEMORY
    if (!FIND(stock, job_mem_reduce)) return false;
#endif
    stock_select = stock;
    select_attached = FIND(stock, node_init) && FIND(stock, reconfigure) &&
                      FIND(stock, job_begin) && FIND(stock, job_fini) && FIND(stock, job_resized) &&
                      FIND(stock, job_expand) && esp_attach_job_test(stock) &&
                      esp_attach_usage(stock) && esp_attach_future(stock) &&
                      esp_attach_booking(stock) && esp_attach_reservations(stock) &&
                      (ESP_HOOK_IN_TOPOLOGY || esp_attach_offers(stock));
    return select_attached;
}

ESP_EXPORT bool espalier_attach_topology(void* stock) {
    return esp_attach_offers(stock) && esp_attach_switch_table(stock);
}

int espalier_attach_job_submit(void) {
    submissions_are_readable = esp_messages_match_headers();
    if (submissions_are_readable) {
        if (select_attached) return SLURM_SUCCESS;
        log_missing_shadow("select_cons_tres.so", "SelectType=select/cons_tres");
    }
    // A running 22.05 loads job_submit plugins on `scontrol reconfigure`, but not select plugins.
    // Failing there would not stop the controller; it would make it refuse every job. So this fails
    // only at the start, which is when there is no job_list yet.
    return job_list ? SLURM_SUCCESS : SLURM_ERROR;
}

bool esp_submissions_are_readable(void) {
    return submissions_are_readable;
}

// If select_p_node_init() returns an error, read_slurm_conf() tells the admin that a clean start is
// required, and that would lose every job.
static void stop_unless(bool may_run) {
    if (!may_run) fatal("espalier: not starting; the error above has the remedy");
}

ESP_EXPORT int espalier_stop(void) {
    esp_on_stop();
    return SLURM_SUCCESS;
}

// Slurm calls this whenever it has read slurm.conf and topology.conf.
ESP_EXPORT int espalier_select_p_node_init(void) {
    static bool started;
    stop_unless(started || (esp_messages_match_headers() && esp_cluster_matches_headers() &&
                            esp_jobs_match_headers()));
    started = true;
    if (esp_tree_lacks_shadow()) {
        log_missing_shadow("topology_tree.so", "TopologyPlugin=topology/tree");
        fatal("espalier: not starting without the topology shadow");
    }
    if (!xstrstr(slurm_conf.job_submit_plugins, "espalier")) {
        error(
            "espalier: its job options are ignored; add espalier to JobSubmitPlugins in "
            "slurm.conf");
    }
    stop_unless(esp_on_configured());
    const int status = stock_node_init();
    stop_unless(status != SLURM_SUCCESS || esp_tables_match_headers(stock_select));
    return status;
}

ESP_EXPORT int espalier_select_p_job_begin(job_record_t* job) {
    const int status = stock_job_begin(job);
    if (status == SLURM_SUCCESS) esp_on_job_start((esp_job*)job);
    return status;
}

ESP_EXPORT int espalier_select_p_reconfigure(void) {
    const int status = stock_reconfigure();
    // The first node or partition may have come only now.
    if (!esp_cluster_matches_headers()) fatal("espalier: stopping; the error above has the remedy");
    esp_on_cluster_changed();
    return status;
}

ESP_EXPORT int espalier_select_p_job_fini(job_record_t* job) {
    esp_on_job_end((esp_job*)job);
    return stock_job_fini(job);
}

ESP_EXPORT int espalier_select_p_job_resized(job_record_t* job, node_record_t* node) {
    esp_on_jobs_resized();
    return stock_job_resized(job, node);
}

ESP_EXPORT int espalier_select_p_job_expand(job_record_t* from, job_record_t* to) {
    esp_on_jobs_resized();
    return stock_job_expand(from, to);
}

#if ESP_JOBS_GIVE_BACK_MEMORY
ESP_EXPORT void espalier_select_p_job_mem_reduce(job_record_t* job) {
    esp_on_jobs_resized();
    stock_job_mem_reduce(job);
}
#endif
