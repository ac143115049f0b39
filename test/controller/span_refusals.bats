#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A span that is wrong or can never be met is refused at submission, with the reason.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "more nodes than any leaf has are refused with the largest leaf" {
    cluster '[8 8 0 0][8 8 0]'
    refused -N5 --span=leaf
    contains "$output" 'espalier: --span=leaf: 5 nodes do not fit under one switch of level 1 (leaf)' \
        'the largest, A, has 4 nodes'
    submit -N4 --span=leaf
    job_is "$job" PENDING
}

@test "a wait does not save a span that can never be met" {
    cluster '[8 8][8 8]'
    refused -N3 --span=leaf@10
    contains "$output" '3 nodes do not fit' 'has 2 nodes'
}

@test "salloc and srun are refused with the same reason" {
    cluster '[8 8][8 8]'
    run -1 timeout 60 salloc -N3 --span=leaf true
    contains "$output" '3 nodes do not fit' 'has 2 nodes'
    run -1 timeout 60 srun -N3 --span=leaf true
    contains "$output" '3 nodes do not fit' 'has 2 nodes'
}

@test "a range is refused only if its least does not fit" {
    cluster '[8 8][8 0]'
    refused -N3-4 --span=leaf
    contains "$output" '3 nodes do not fit' 'has 2 nodes'
    lands_on '[1 1][0 0]' -N2-4 --span=leaf
}

@test "more CPUs than any leaf has are refused with the largest leaf" {
    cluster '[8 8][8 12]'
    refused -n21 --span=leaf
    contains "$output" '21 CPUs do not fit' 'the largest, B, has 20 CPUs'
    refused -n6 -c4 --span=leaf
    contains "$output" 'espalier: --span=leaf' 'the largest, B,'
    lands_on '[0 0][8 12]' -n20 --span=leaf
}

@test "overcommitted tasks are not mistaken for CPUs" {
    cluster '[8 8][8 0]'
    lands_on '[+ +][0 0]' -N2 -n100 --overcommit --span=leaf
}

@test "more GPUs than any leaf has are refused with the largest leaf" {
    gpus 2 n1 n3 n4
    cluster '[8 8][8 8]'
    refused --gpus=5 --span=leaf
    contains "$output" '5 GPUs do not fit' 'the largest, B, has 4 GPUs'
    lands_on '[0 0][+ +]' --gpus=4 --span=leaf
}

@test "required nodes on two leaves are refused" {
    cluster '[8 8][8 8]'
    refused -w n1,n3 --span=leaf
    contains "$output" 'espalier: --span=leaf'
}

@test "only the nodes of the job's partitions count, and one partition is enough" {
    partition thin 'Nodes=n[1-2,4]'
    cluster '[8 8 8][8 8]'
    refused -N3 -p thin --span=leaf
    contains "$output" '3 nodes do not fit' 'has 2 nodes'
    submit -N3 -p thin,all --span=leaf
    runs_on "$job" '[1 1 1][0 0]'
}

@test "a job is not refused because nodes are out of service for now" {
    with_slurmd
    cluster '[8 8 8][8 8]'
    scontrol update NodeName=n3 State=DRAIN Reason=test
    submit -N3 --span=leaf
    stays_pending "$job"
    scontrol update NodeName=n3 State=UNDRAIN
    runs_on "$job" '[1 1 1][0 0]'
}

@test "a default span with no wait refuses a job that can never meet it" {
    policy 'placement: {default_span: leaf}'
    cluster '[8 8][8 8]'
    refused -N3
    contains "$output" '3 nodes do not fit' 'has 2 nodes'
}

@test "an unknown level is refused with the valid choices" {
    policy 'placement: {levels: [rack, pod]}'
    cluster '[8 8][8 8]'
    refused --span=island
    contains "$output" island rack pod best none
}

@test "a level above the top is refused with the highest there is" {
    cluster '[8 8][8 8]'
    refused --span=7
    matches "$output" 'espalier: .*7.*2'
    submit --span=2
    eventually has_started "$job"
}

@test "a malformed span is refused" {
    cluster '[8 8][8 8]'
    for span in 0 -1 leaf@ leaf@soon leaf@1:2:3:4 @10 leaf@10@10 99999999999999999999; do
        refused --span="$span"
        contains "$output" espalier
    done
}

@test "a span is refused on a cluster with no topology" {
    no_topology
    cluster '8 8'
    refused -N2 --span=leaf
    contains "$output" 'espalier: --span=leaf' topology
    lands_on '1 1' -N2 --span=none
}
