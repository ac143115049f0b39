#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# With Espalier installed but told to stand aside, or with no tree, nothing changes.
# shellcheck disable=SC2154 # The harness sets job.

load harness

busy='([8 8][8 0][8 8])([8 8][8 1][8 2])'
requests=('-N4 --exclusive' -n9 -n27 '-N3 -n12' '-N2-5 --exclusive')

@test "--whole-nodes gives a job no more than it asks for unless the mode is active" {
    for mode in observe off; do
        stop_daemons
        policy "mode: $mode"
        cluster '[8]'
        submit --whole-nodes --hold
        reconfigure
        scontrol release "$job"
        runs_on "$job" '[1]'
    done
}

@test "mode off places jobs as stock Slurm does" {
    policy 'mode: off'
    places_as_stock "$busy" "${requests[@]}"
}

@test "mode observe places jobs as stock Slurm does, and logs what would change" {
    policy 'mode: observe'
    places_as_stock "$busy" "${requests[@]}"
    allocate -N4 --exclusive
    eventually logged 'espalier: observe:' "JobId=$job " would
}

spans_have_no_effect() {
    policy "mode: $1" 'placement: {default_span: leaf}'
    cluster '[8 8 0 0][8 8 0 0]'
    lands_on '[8 8 0 0][8 8 0 0]' -N4 --exclusive
    lands_on '[8 8 0 0][8 8 0 0]' -N4 --exclusive --span=leaf
    submit -N5 --span=leaf
    job_is "$job" PENDING
}

@test "mode off neither holds back nor refuses a job over a span" { spans_have_no_effect off; }
@test "mode observe neither holds back nor refuses a job over a span" { spans_have_no_effect observe; }

@test "a partition where placement is not enabled is placed as stock Slurm does" {
    policy 'placement: {partitions: {serial: {enabled: false}}}'
    partition serial
    places_as_stock "$busy" "${requests[@]/#/-p serial }"
    lands_on '([8 8][0 0][8 8])([0 0][0 0][0 0])' -N4 --exclusive
}

@test "a cluster with no topology schedules as it did before" {
    no_topology
    places_as_stock "$busy" "${requests[@]}"
}

@test "a default span does not stop a cluster with no topology" {
    no_topology
    policy 'placement: {default_span: best@10}'
    places_as_stock "$busy" "${requests[@]}"
}
