#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Node weights, and the other reasons that Slurm has to keep nodes for last.
# shellcheck disable=SC2154 # The harness sets job.

load harness

after_switches() { policy 'placement: {weights: after-switches}'; }

@test "by default a job stays on the lightest nodes, even across leaves" {
    node_conf Weight=2 n2 n4
    cluster '[8 8][8 8]'
    lands_on '[1 0][1 0]' -N2
}

@test "with weights after switches a job takes a heavier node to stay on one leaf" {
    after_switches
    node_conf Weight=2 n2 n4
    cluster '[8 8][8 8]'
    allocate -N2
    runs_on "$job" '[1 1][0 0]' '[0 0][1 1]'
}

@test "a job that needs heavier nodes goes no higher in weight than it must" {
    node_conf Weight=2 n2 n3 n4
    node_conf Weight=3 n6 n7
    cluster '[8 8][8 8][8 8 8]'
    lands_on '[1 1][0 0][1 0 0]' -N3
}

@test "a job that needs heavier nodes may leave light ones to stay on one leaf" {
    node_conf Weight=2 n3 n4 n5
    cluster '[8][8][8 8 8]'
    lands_on '[0][0][1 1 1]' -N3
}

@test "a node range takes heavier nodes to reach its top only where stock Slurm does" {
    node_conf Weight=2 n3 n4
    places_as_stock '[8 8][8 8]' -N1-4 -N3-4
}

@test "with weights after switches the lighter of two leaves wins" {
    after_switches
    node_conf Weight=5 n1 n2
    node_conf Weight=6 n4
    cluster '[8 8][8 8]'
    lands_on '[0 0][1 1]' -N2
}

@test "lighter nodes count for more than fewer nodes" {
    after_switches
    node_conf Weight=9 n1
    cluster '[8 4 4]'
    lands_on '[0 4 4]' -n8
}

@test "one partition can have its own rule for weights" {
    policy 'placement: {partitions: {mpi: {weights: after-switches}}}'
    partition mpi
    node_conf Weight=2 n2
    node_conf Weight=3 n4
    cluster '[8 8][8 8]'
    lands_on '[1 0][1 0]' -N2
    lands_on '[1 1][0 0]' -N2 -p mpi
}

powered_down_nodes_come_last() {
    conf SuspendProgram=/bin/true ResumeProgram=/bin/true SuspendTime=3600 ResumeTimeout=3600
    node_conf State=CLOUD n1 n2 n3
    cluster '[8 8 8][8 0][8 0]'
    lands_on '[0 0 0][1 0][1 0]' -N2
    allocate -N5
    runs_on "$job" '[1 1 1][1 0][1 0]'
}

@test "nodes that must boot are used only when the job does not fit without" {
    powered_down_nodes_come_last
}

@test "nodes that must boot come last also with weights after switches" {
    after_switches
    powered_down_nodes_come_last
}

flexible_reservation_comes_first() {
    cluster '[8 8][8 8]'
    scontrol create reservation Reservation=r Nodes=n1,n3 Flags=FLEX Users=root StartTime=now Duration=600
    lands_on '[1 0][1 0]' -N2 --reservation=r
    lands_on '[1 1][1 1]' -N4 --reservation=r
}

@test "nodes outside a flexible reservation are used only when the job does not fit without" {
    flexible_reservation_comes_first
}

@test "a flexible reservation comes first also with weights after switches" {
    after_switches
    flexible_reservation_comes_first
}
