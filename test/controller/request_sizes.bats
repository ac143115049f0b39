#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The ways to ask for nodes, CPUs and memory.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "tasks alone go to the lowest level, then to the fewest nodes" {
    cluster '([8 0][8 0])([4 4][6 5])'
    lands_on '([0 0][0 0])([0 0][6 5])' -n11
    lands_on '([8 0][8 0])([0 0][0 0])' -n16
    lands_on '([0 0][0 0])([+ +][+ +])' -n17
}

@test "nodes alone need only one free core on each" {
    cluster '([8 0][8 0])([1 0][1 1])'
    lands_on '([0 0][0 0])([0 0][1 1])' -N2
    lands_on '([0 0][0 0])([1 0][1 1])' -N3
}

@test "nodes and tasks together must both fit" {
    cluster '[8 1 1][4 4 4][8 8 0]'
    lands_on '[0 0 0][4 4 4][0 0 0]' -N3 -n12
    lands_on '[0 0 0][0 0 0][+ + 0]' -N2 -n12
    lands_on '[0 0 0][4 4 4][8 8 0]' -N5 -n28
}

@test "a range gets the most nodes that can start, as low as they go" {
    cluster '([8 8][8 8])([8 8][8 0])'
    lands_on '([8 8][8 8])([0 0][0 0])' -N2-4 --exclusive
    lands_on '([8 8][8 8])([8 8][8 0])' -N2-8 --exclusive
}

@test "a range gets no more nodes than it has tasks" {
    cluster '[8 8 8 0][8 8 8 8]'
    lands_on '[0 0 0 0][1 1 1 1]' -N2-6 -n4
}

@test "a range with --use-min-nodes gets the fewest nodes" {
    cluster '[8 0][8 0][8 8]'
    lands_on '[0 0][0 0][8 8]' -N2-4 --use-min-nodes --exclusive
}

@test "a range with --use-min-nodes grows as far as its tasks need" {
    cluster '[4 4 0][4 4 4][4 0 0]'
    lands_on '[0 0 0][4 4 4][0 0 0]' -N2-5 -n12 --use-min-nodes
}

@test "--ntasks-per-node passes over nodes with too few free cores" {
    cluster '[8 3][8 0][4 4]'
    lands_on '[0 0][0 0][4 4]' -N2 --ntasks-per-node=4
    lands_on '[0 0][0 0][4 4]' -n8 --ntasks-per-node=4
}

@test "a task's CPUs are never split between nodes" {
    cluster '[7 7][8 4][4 0]'
    lands_on '[0 0][8 4][0 0]' -n3 -c4
}

@test "hardware threads count as CPUs" {
    threads_per_core 2
    cluster '[4 0][4 0][3 3]'
    lands_on '[0 0][0 0][6 6]' -n12
}

one_task_for_each_core() {
    threads_per_core 2
    cluster '[4 0][4 0][3 3]'
    lands_on '[0 0][0 0][6 6]' -n6 "$1"
    lands_on '[8 0][8 0][0 0]' -n8 "$1"
}

@test "--threads-per-core=1 counts cores" { one_task_for_each_core --threads-per-core=1; }
@test "--ntasks-per-core=1 counts cores" { one_task_for_each_core --ntasks-per-core=1; }
@test "--hint=nomultithread counts cores" { one_task_for_each_core --hint=nomultithread; }

@test "--mem passes over nodes that are too small and nodes whose memory is taken" {
    node_conf RealMemory=2000 n2
    cluster '[8 8][8 8][8 8]'
    allocate -w n3 --mem=7000
    lands_on '[0 0][0 0][1 1]' -N2 --mem=4000
}

@test "with --mem, CPUs that are too few for a task do not count" {
    cluster '[8 24]'
    lands_on '[6 24]' -n5 -c6 --mem=100
    lands_on '[8 24]' -n5 -c6 --mem=100 --exclusive
}

@test "--mem-per-cpu limits the tasks that a node can take" {
    node_conf RealMemory=2000 n1 n2
    cluster '[8 8][4 4][6 0]'
    lands_on '[0 0][4 4][0 0]' -n8 --mem-per-cpu=900
}

@test "--overcommit needs one core on each node, however many tasks" {
    cluster '[8 0][8 0][1 1]'
    lands_on '[0 0][0 0][1 1]' -N2 -n32 --overcommit
}
