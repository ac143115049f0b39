#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# --among: a job chooses only among the nodes that it names.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a job is placed as well as it can be among the nodes that it names" {
    cluster '[8 8 8][8 8 8][8 8 8][8 8 8]'
    lands_on '[1 1 0][0 0 0][0 0 0][0 0 0]' -N2 --among='n1|n2|n7'
    lands_on '[0 0 0][0 0 0][0 1 1][0 0 0]' -N2 --among='n[3-4],n8,n9'
    lands_on '[0 0 0][0 0 0][0 0 0][1 1 1]' -N3 --among='n1*'
    lands_on '[0 1 0][0 1 0][0 0 0][0 0 1]' -N1-9 --among='*2|n5'
    lands_on '[0 0 0][0 0 0][0 0 0][0 1 1]' -N2 --among='n1*' -x n10
    lands_on '[1 0 0][0 0 0][0 0 0][1 0 0]' -N2 --among='n1|n10' -w n1
    allocate --among='n1|n2|n7'
    comment_has "$job" '; --among=n1|n2|n7'
}

@test "a job waits for its nodes while others are idle, and backfill plans for them" {
    cluster '[0 8 8 0]'
    submit -N2 --among='n1|n2|n4'
    stays_pending "$job"
    eventually time_of "$job" StartTime
    matches "$(field "$job" SchedNodeList)" '^n\[[124][-,][124]\]$'
    lacks "$(field "$job" SchedNodeList)" 3
    vacate n4
    runs_on "$job" '[0 1 0 1]'
}

@test "a list with an unknown name or too few nodes is refused" {
    partition half Nodes='n[1-2]'
    cluster '[8 8 8 8]'
    refused_with n7 -N2 --among='n1|n2|n7'
    refused_with n5 --among='n[1-5]'
    refused_with 'gpu*' --among='gpu*'
    refused_with '3 2' -N3 --among='n1|n2|n2'
    refused_with '17 16' -n17 --among='n[1-2]'
    refused_with '2 1' -p half -N2 --among='n[2-4]'
    refused_with among -w n3 --among='n[1-2]'
    for list in '' 'n1||n2' 'n[1-' 'n1;true' 'n[1-99999999999]'; do refused --among="$list"; done
}

@test "a list holds with no topology, and where Slurm lays the job out" {
    no_topology
    cluster '[8 8 8 8]'
    lands_on '[0 1 0 1]' -N2 --among='n2|n4'
    lands_on '[0 0 1 1]' -n2 --spread-job --among='n[3-4]'
}

@test "a list combines with whole nodes, a span and a pool" {
    seven_and_one
    cluster '[8 12][8 8][16 8]'
    lands_on '[7 11][0 0][0 0]' -p two -n15 --whole-nodes --among='n[1-4]'
    lands_on '[0 0][1 1][0 0]' -p one -n2 --span=leaf --among='n[2-5]'
    refused_with 2 -p two -N2 --span=leaf --among='n1|n3|n5'
    refused_with '8 7' -p two -c8 --among='n1|n3'
}

@test "a pattern is matched at each attempt, also after a restart" {
    with_slurmd
    partition all Default=YES Nodes='n[1-2]'
    cluster '[0 8 8]'
    submit --among='*1|*3'
    restart_controller
    stays_pending "$job"
    scontrol update PartitionName=all Nodes='n[1-3]'
    runs_on "$job" '[0 0 1]'
}
