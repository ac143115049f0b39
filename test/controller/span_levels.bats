#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What each form of --span lets a job have.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a job waits for a leaf past max_switch_wait, says why, and starts when one is free" {
    scheduler_parameters max_switch_wait=1
    cluster '[8 8 0 0][8 8 0 0]'
    submit -N4 --exclusive --span=leaf
    eventually comment_has "$job" 'waiting for level 1 (leaf), could start now at level 2'
    eventually clock_has_passed $((EPOCHSECONDS + 1))
    stays_pending "$job"
    vacate n7 n8
    runs_on "$job" '[0 0 0 0][8 8 8 8]'
}

@test "a number allows that level and none above" {
    cluster '([8 0][8 0])([8 0][0 0])'
    declines -N2 --span=1
    lands_on '([1 0][1 0])([0 0][0 0])' -N2 --span=2
    declines -N3 --span=2
    lands_on '([1 0][1 0])([1 0][0 0])' -N3 --span=3
}

@test "a site's names stand for its levels" {
    policy 'placement: {levels: [rack, pod, core]}'
    cluster '([8 0][8 0])([8 0][0 0])'
    declines -N2 --span=rack
    declines -N2 --span=leaf
    lands_on '([1 0][1 0])([0 0][0 0])' -N2 --span=pod
    declines -N3 --span=pod
    lands_on '([1 0][1 0])([1 0][0 0])' -N3 --span=core
}

@test "a wide span still gets the lowest level there is" {
    cluster '([8 0][8 0])([8 0][8 8])'
    lands_on '([0 0][0 0])([0 0][1 1])' -N2 --span=3
}

@test "a span holds for a request in CPUs" {
    cluster '[8 3][6 6]'
    lands_on '[0 0][6 6]' -n12 --span=leaf
    declines -n13 --span=leaf
}

@test "best is the level that the job would get on an idle cluster" {
    cluster '([8 0][8 0])([8 0][0 0])'
    declines -N2 --span=best
    declines -N3 --span=best
    vacate n2
    lands_on '([1 1][0 0])([0 0][0 0])' -N2 --span=best
    lands_on '([1 1][1 0])([0 0][0 0])' -N3 --span=best
}

@test "best does not wait for nodes that are out of service" {
    cluster '[8 8 8][8 8]'
    scontrol update NodeName=n3 State=DRAIN Reason=test
    allocate -N3 --span=best
    runs_on "$job" '[1 1 0][1 0]' '[1 1 0][0 1]' '[1 0 0][1 1]' '[0 1 0][1 1]'
}

@test "best allows for the job's own constraints" {
    node_conf Features=fast n1 n3
    cluster '[8 8][8 8]'
    lands_on '[1 0][1 0]' -N2 -C fast --span=best
}

@test "a range shrinks to stay within its span" {
    cluster '([8 8][8 8])([8 8][8 0])'
    allocate -N2-4 --exclusive --span=leaf
    runs_on "$job" '([8 8][0 0])([0 0][0 0])' '([0 0][8 8])([0 0][0 0])' '([0 0][0 0])([8 8][0 0])'
}

@test "a range gets the most nodes that its span allows" {
    cluster '[8 8 0 0][8 8 8 0][8 0 0 0]'
    lands_on '[0 0 0 0][8 8 8 0][0 0 0 0]' -N2-8 --exclusive --span=leaf
}

@test "a span takes heavier nodes rather than wait for light ones" {
    node_conf Weight=2 n2
    node_conf Weight=3 n4
    cluster '[8 8][8 8]'
    lands_on '[1 1][0 0]' -N2 --span=leaf
}

@test "a span picks the alternative of [a|b] that can meet it" {
    node_conf Features=a n1 n3
    node_conf Features=b n5 n6
    cluster '[8 8][8 8][8 8]'
    lands_on '[0 0][0 0][1 1]' -N2 -C '[a|b]' --span=leaf
}

@test "a span holds with --contiguous" {
    cluster '[0 0 8][8 0 0][8 0 8]'
    declines -N2 --contiguous --span=leaf
    vacate n8
    allocate -N2 --contiguous --span=leaf
    runs_on "$job" '[0 0 0][0 0 0][1 1 0]' '[0 0 0][0 0 0][0 1 1]'
}

@test "a span holds with --spread-job" {
    cluster '[8 0 0][8 8 8][8 0 0]'
    lands_on '[0 0 0][+ + +][0 0 0]' -N3 -n6 --spread-job --span=leaf
    declines -N2 -n6 -x 'n[5-6]' --spread-job --span=leaf
}

@test "a span holds for every task of an array" {
    cluster '[8 8][8 0][8 0]'
    submit --array=0-1 -N2 --exclusive --span=leaf
    runs_on "${job}_0" '[8 8][0 0][0 0]'
    stays_pending "${job}_1"
    vacate n6
    runs_on "${job}_1" '[0 0][0 0][8 8]'
}
