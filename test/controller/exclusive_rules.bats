#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The site gives jobs whole nodes by its exclusive: rules.
# shellcheck disable=SC2154 # The harness sets job.

load harness

rules() {
    partition mpi
    partition whole
    policy exclusive: '  - {partitions: [mpi], when: multi-node}' '  - {partitions: [whole], when: always}' "$@"
}

@test "a rule gives every job of its partition whole nodes, with the least waste" {
    rules
    cluster '[8 2/2 12]'
    allocate -p whole
    runs_on "$job" '[0 2 0]'
    has_memory "$job" '[0 2000 0]'
    cancel "$job"
    lands_on '[8 2 0]' -p whole -N2 -n10
    lands_on '[1 1 1]' -p all -N3
}

@test "under multi-node a job shares one node, or gets several whole" {
    rules
    cluster '[6 8 8]'
    lands_on '[4 0 0]' -p mpi -n4 -w n1
    for options in -N2 -n9 '-N1-2'; do
        allocate -p mpi "$options"
        runs_on "$job" '[0 8 8]'
        has_memory "$job" '[0 8000 8000]'
        cancel "$job"
    done
    declines -p mpi -N3
}

@test "under multi-node a job is not scattered over nodes that others use" {
    rules
    cluster '[3 3 0]'
    submit -p mpi -n6
    stays_pending "$job"
    vacate n3
    runs_on "$job" '[0 0 6]'
    lands_on '[0 0 2]' -w n3 -c2
}

@test "a rule goes by the partition that the job starts in" {
    rules
    cluster '[7]'
    # Short, or backfill would find it in the way of its own later start in the other partition.
    submit -p whole,all -t5
    runs_on "$job" '[1]'
    cancel "$job"
    submit -p whole
    stays_pending "$job"
    eventually scontrol update JobId="$job" Partition=all
    runs_on "$job" '[1]'
    cancel_all
    submit --hold
    eventually scontrol update JobId="$job" Partition=whole
    scontrol release "$job"
    runs_on "$job" '[8]'
    has_memory "$job" '[8000]'
}

@test "a rule leaves pools their cores, and keeps a span" {
    three_partitions
    rules pools: '  - {name: special, cores: 1, partitions: [one]}'
    cluster '[8 7][8 8]'
    allocate -p one -N4
    allocate -p mpi -N2 --span=leaf
    runs_on "$job" '[0 0][7 7]'
    has_memory "$job" '[0 0][7000 7000]'
    lands_on '[7 0][0 0]' -p whole
}

@test "mode observe applies no rule" {
    rules 'mode: observe'
    cluster '[8 8]'
    lands_on '[1 1]' -p whole -N2
}

@test "a rule for an unknown partition stops a first start, with the line and the nearest name" {
    rules '  - {partitions: [mip], when: always}'
    prepare_cluster '[8]'
    controller_refuses_to_start
    logged espalier.yaml:4: mip mpi
}
