// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reserve/gpu_tenants.hpp"
#include "schedule/cluster.hpp"
#include "slurm/handles.h"

namespace espalier::controller {

// What running jobs hold of the pools.
class Occupancy {
public:
    explicit Occupancy(const Cluster& cluster);  // from Slurm's records

    void add(esp_job* job, const Cluster& cluster);
    void remove(std::uint32_t job);

    const Ledger& ledger() const { return ledger_; }
    const GpuTenants& gpu_tenants() const { return gpu_tenants_; }

private:
    void add(esp_job* job, const Side& side, const Cluster& cluster);

    Ledger ledger_;
    GpuTenants gpu_tenants_;
};

}  // namespace espalier::controller
