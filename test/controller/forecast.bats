#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Espalier rules nodes out by a forecast of what each can give. Where that is too generous, the job
# must still get the best place.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a limit for each socket that the forecast does not know of" {
    sockets_per_node 2
    cluster '[8 8][16]'
    allocate -w n3 -c8 -m block:block
    lands_on '[4 4][0]' -n8 --ntasks-per-socket=2
}

@test "cores that a reservation holds" {
    cluster '[8 8][8 8 8]'
    scontrol create reservation StartTime=now Duration=60 Users=games Nodes=n1 CoreCnt=4
    lands_on '[0 0][8 8 0]' -n16
}

@test "a partition's cap on each node" {
    partition capped MaxCPUsPerNode=4
    cluster '[16][8 8]'
    lands_on '[0][4 4]' -p capped -n8
}

@test "nodes of more than 64 cores" {
    cluster '[70/128][100/128][90/200]'
    lands_on '[0][0][80]' -n80
    lands_on '[0][100][0]' -n100
    declines -N1 -n101
}

@test "the CPUs that go with a GPU by default" {
    gpus 1 n{1..5}
    partition gpu DefCpuPerGPU=6
    cluster '[4 4][8 0][8]'
    lands_on '[0 0][6 0][6]' -p gpu -N2 --gres=gpu:1
}
