// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.hpp"
#include "schedule/cluster.hpp"
#include "schedule/job_spec.hpp"

// What Slurm makes of a request before it looks for nodes. The controller's plugins find this done.

namespace espalier {

// With the tasks, nodes and CPUs that follow from the job's other figures, as sbatch and
// gres_job_state_validate() work them out. Fails on figures that contradict each other.
Result<JobSpec> with_implied_figures(JobSpec job);

// With the partition's defaults, and with the CPUs that its cap on memory makes the job take.
JobSpec in_partition(JobSpec job, const Cluster& cluster, std::string_view partition,
                     bool has_span);

// Slurm refuses a job that fails this, or with EnforcePartLimits=NO keeps it waiting.
Result<void> check_partition_limits(const JobSpec& asked_for, const Cluster& cluster,
                                    std::string_view partition);

// The request as Slurm puts it to the solver.
Request request_for(const JobSpec& job, const Partition& partition, bool exclusive);

// Whether MaxMemPerCPU gives the job more CPUs on each node for its --mem.
bool gets_cpus_for_memory(const JobSpec& job, const Partition& partition);

// Empty, unless one partition's limits may change what the job asks of another.
std::string doubt_about_partitions(const JobSpec& job, const Cluster& cluster);

// Whether the partition allocates by the socket, though a job cannot have every socket whole.
bool hands_out_partial_sockets(const Cluster& cluster, std::string_view name);

}  // namespace espalier
