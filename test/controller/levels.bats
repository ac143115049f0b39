#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Jobs land as low in the switch tree as they can, with no option and no policy.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a job stays below the top switch when one group can hold it" {
    cluster '([8 8][8 0][8 8])([8 8][8 0][8 0])'
    lands_on '([8 8][0 0][8 8])([0 0][0 0][0 0])' -N4 --exclusive
}

@test "of two groups that can hold a job, it takes the one where it needs fewer leaves" {
    cluster '([8 0][8 0][8 0])([8 8][8 0][8 0])'
    allocate -N3 --exclusive
    runs_on "$job" '([0 0][0 0][0 0])([8 8][8 0][0 0])' '([0 0][0 0][0 0])([8 8][0 0][8 0])'
}

@test "a job that must cross the top uses the fewest leaves" {
    cluster '([8 8 8][8 0 0])([8 8 8])([8 0 0][8 0 0][8 8 0])'
    lands_on '([8 8 8][0 0 0])([8 8 8])([0 0 0][0 0 0][0 0 0])' -N6 --exclusive
}

@test "fewer groups count for more than fewer leaves" {
    cluster '([8 8][8 0][8 0])([8 8])([8 8])([8 0][8 0][8 0])'
    allocate -N6 --exclusive
    runs_on "$job" '([8 8][8 0][8 0])([8 8])([0 0])([0 0][0 0][0 0])' \
        '([8 8][8 0][8 0])([0 0])([8 8])([0 0][0 0][0 0])'
}

@test "scraps of free cores do not draw a job onto another leaf" {
    cluster '[1 1][8 0][8 0]'
    lands_on '[0 0][8 0][8 0]' -n16
}

@test "a job that fits one leaf stays on it" {
    cluster '[8 8][1 0]'
    lands_on '[+ +][0 0]' -n9
}

@test "a job that fits one node stays on it" {
    cluster '[1 1 8]'
    lands_on '[0 0 8]' -n8
}

@test "a small job leaves a large free leaf whole" {
    cluster '[8 8 8 8][8 8 0 0][8 8 8 8]'
    lands_on '[0 0 0 0][8 8 0 0][0 0 0 0]' -N2 --exclusive
}

@test "the same state gives the same choice" {
    cluster '([8 8][8 8])([8 8][8 8])'
    allocate -N3 --exclusive
    first=$(drawing_of "$job")
    cancel "$job"
    lands_on "$first" -N3 --exclusive
    stop_daemons
    cluster '([8 8][8 8])([8 8][8 8])'
    lands_on "$first" -N3 --exclusive
}

@test "nodes that are down or drained do not count" {
    cluster '[8 8][8 8][8 8]'
    scontrol update NodeName=n1 State=DRAIN Reason=test
    scontrol update NodeName=n6 State=DOWN Reason=test
    lands_on '[0 0][8 8][0 0]' -N2 --exclusive
}

@test "nodes outside the job's partition do not count" {
    partition some 'Nodes=n[2-3,5-6]'
    cluster '[8 8][8 8][8 8]'
    lands_on '[0 0][0 0][8 8]' -p some -N2 --exclusive
}
