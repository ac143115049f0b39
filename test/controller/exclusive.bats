#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# An exclusive job takes as little as it can beyond what it asked for.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "an exclusive job takes the nodes that add up to its tasks" {
    cluster '[16 16 12 24 24]'
    lands_on '[0 0 0 24 24]' -n48 --exclusive
}

@test "a small exclusive job takes the smallest node that holds it" {
    cluster '[8 2/2 4/4 8]'
    lands_on '[0 2 0 0]' -c1 --exclusive
    lands_on '[0 0 4 0]' -c3 --exclusive
}

@test "fewer wasted cores count for more than fewer nodes" {
    cluster '[12 8 8 24]'
    lands_on '[0 8 8 0]' -n16 --exclusive
}

@test "a lower level counts for more than fewer wasted cores" {
    cluster '[8 0][8 0][12 12]'
    lands_on '[0 0][0 0][12 12]' -n16 --exclusive
}

@test "an exclusive job wastes cores rather than GPUs" {
    with_slurmd
    gpus 1 n1
    cluster '[8 24 16]'
    lands_on '[0 0 16]' -N1 --exclusive
}

@test "an exclusive GPU job takes the node with the fewest GPUs to spare" {
    with_slurmd
    gpus 4 n1
    gpus 2 n2
    gpus 1 n3
    cluster '[8 16 8]'
    lands_on '[0 16 0]' -N1 --gres=gpu:2 --exclusive
}

@test "a partition that is exclusive by its configuration gets least waste too" {
    partition whole OverSubscribe=EXCLUSIVE
    cluster '[12 8 8 24]'
    lands_on '[0 8 8 0]' -p whole -n16
}
