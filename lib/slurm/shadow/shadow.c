// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/shadow/shadow.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "slurm/shadow/conf_check.h"

// Exported under these names by every Slurm program and by libslurm.
extern void slurm_error(const char* format, ...) __attribute__((format(printf, 1, 2)));
extern void slurm_fatal(const char* format, ...) __attribute__((format(printf, 1, 2)));

static void* stock;
static void* controller;

static int call(void* library, const char* name) {
    int (*function)(void) = (int (*)(void))dlsym(library, name);
    return function ? function() : SLURM_SUCCESS;
}

static bool is_stock(void* plugin, uint32_t id) {
    const char* name = dlsym(plugin, "plugin_name");
    const uint32_t* its_id = dlsym(plugin, "plugin_id");
    const uint32_t* version = dlsym(plugin, "plugin_version");
    return name && strncmp(name, ESP_SHADOW_NAME, strlen(ESP_SHADOW_NAME)) != 0 && its_id &&
           *its_id == id && version && *version == SLURM_VERSION_NUMBER;
}

static void* open_stock(const char* file_name, uint32_t id) {
    for (const char* folder = slurm_conf.plugindir; folder && *folder;) {
        const int length = (int)strcspn(folder, ":");
        char path[PATH_MAX];
        const int needed = snprintf(path, sizeof path, "%.*s/%s", length, folder, file_name);
        folder += length + (folder[length] == ':');
        if (needed >= (int)sizeof path || access(path, F_OK) != 0) continue;
        void* plugin = dlopen(path, RTLD_LAZY);
        if (!plugin) {
            slurm_error("espalier: %s", dlerror());
        } else if (is_stock(plugin, id)) {
            return plugin;
        } else {
            dlclose(plugin);
        }
    }
    slurm_error(
        "espalier: Slurm's own %s is in none of PluginDir=%s; list Espalier's folder first and "
        "Slurm's after it",
        file_name, slurm_conf.plugindir);
    return NULL;
}

// The private library lies beside the shadow.
static void* open_controller(void) {
    Dl_info self;
    const char* slash = dladdr(&stock, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (!slash) return NULL;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/libespalier-controller.so", (int)(slash - self.dli_fname),
             self.dli_fname);
    void* library = dlopen(path, RTLD_NOW | RTLD_NODELETE);
    if (!library) slurm_error("espalier: %s; rebuild and reinstall Espalier", dlerror());
    return library;
}

static bool inside_controller(void) {
    return dlsym(RTLD_DEFAULT, "queue_job_scheduler") != NULL;
}

int esp_shadow_init(const char* file_name, uint32_t id, const char* attach_function) {
    char how[96];
    if (!esp_conf_matches(how, sizeof how)) {
        if (inside_controller()) slurm_fatal(ESP_OTHER_HEADERS, "slurm_conf_t", how);
        slurm_error(ESP_OTHER_HEADERS, "slurm_conf_t", how);
        return SLURM_ERROR;
    }
    stock = open_stock(file_name, id);
    if (!stock) return SLURM_ERROR;
    if (inside_controller()) controller = open_controller();
    if (call(stock, "init") != SLURM_SUCCESS) {
        dlclose(stock);
        return SLURM_ERROR;
    }
    // Without the private library the shadow only forwards, and the controller then refuses to
    // start when it finds that the shadow is not in force.
    bool (*attach)(void*) = controller ? (bool (*)(void*))dlsym(controller, attach_function) : NULL;
    if (!attach || !attach(stock)) controller = NULL;
    return SLURM_SUCCESS;
}

int esp_shadow_fini(void) {
    if (!stock) return SLURM_SUCCESS;
    if (controller) call(controller, "espalier_stop");
    const int status = call(stock, "fini");
    dlclose(stock);
    stock = controller = NULL;
    return status;
}

void* esp_shadow_resolve(const char* name) {
    char own_name[128];
    snprintf(own_name, sizeof own_name, "espalier_%s", name);
    void* own = controller ? dlsym(controller, own_name) : NULL;
    if (own) return own;
    return stock ? dlsym(stock, name) : NULL;
}
