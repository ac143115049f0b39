#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Every way in which Slurm starts or plans a job gets the same placement.
# shellcheck disable=SC2154 # The harness sets job.

load harness

busy='([8 8][8 0][8 8])([8 8][8 0][8 0])'
best='([8 8][0 0][8 8])([0 0][0 0][0 0])'

@test "the main scheduler places a batch job" {
    conf SchedulerType=sched/builtin
    cluster "$busy"
    submit -N4 --exclusive
    runs_on "$job" "$best"
}

@test "backfill places a job that passes a blocked one" {
    cluster "$busy"
    submit -N12 --exclusive
    submit -N4 --exclusive --time=5
    runs_on "$job" "$best"
    matches "$(sdiag)" 'backfilled jobs \(since last slurm start\): 1[^0-9]'
}

@test "--test-only names the nodes that the job would get" {
    cluster "$busy"
    run -0 sbatch --test-only -N4 --exclusive --wrap=true
    contains "$output" 'on nodes n[1-2,5-6] '
}

@test "srun runs its tasks on the chosen nodes" {
    with_slurmd
    cluster '[1 1][8 0][8 0]'
    run -0 timeout 60 srun --quiet -n16 printenv SLURMD_NODENAME
    equal "$(grep '^n' <<<"$output" | sort | uniq -c | awk '{ print $2, $1 }' | redraw)" '[0 0][8 0][8 0]'
}

@test "each task of an array gets a leaf of its own" {
    cluster '([8 0][8 8])([8 0][8 8])'
    submit --array=0-1 -N2 --exclusive
    for task in 0 1; do
        runs_on "${job}_$task" '([0 0][8 8])([0 0][0 0])' '([0 0][0 0])([0 0][8 8])'
    done
}

@test "each component of a heterogeneous job gets a leaf of its own" {
    cluster '([8 0 0][8 8 0])([8 0 0][8 8 8])'
    printf '#!/bin/sh\n' >script
    pair=$(sbatch --parsable -N3 --exclusive : -N2 --exclusive script)
    runs_on "$pair+0" '([0 0 0][0 0 0])([0 0 0][8 8 8])'
    runs_on "$pair+1" '([0 0 0][8 8 0])([0 0 0][0 0 0])'
}

@test "a requeued job is placed afresh" {
    with_slurmd
    cluster '[8 0][8 0][0 0]'
    submit -N2 --exclusive
    runs_on "$job" '[8 0][8 0][0 0]'
    scontrol requeuehold "$job"
    vacate n5 n6
    eventually job_is "$job" PENDING
    scontrol update JobId="$job" StartTime=now
    scontrol release "$job"
    runs_on "$job" '[0 0][0 0][8 8]'
    eventually comment_has "$job" 'level 1 (leaf C)'
}
