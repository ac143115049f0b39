#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# --whole-nodes: unshared nodes with all their memory, and the least waste.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a job takes the whole nodes that add up to its tasks, and nothing else starts there" {
    partition shared OverSubscribe=YES:4
    cluster '[16 16 12 24 24]'
    allocate -p shared -n48 --whole-nodes
    runs_on "$job" '[0 0 0 24 24]'
    has_memory "$job" '[0 0 0 24000 24000]'
    comment_has "$job" '; --whole-nodes'
    declines -w n4
    declines -p shared -w n5 --oversubscribe
    lands_on '[16 0 12 0 0]' -n28 --whole-nodes -x n2
}

@test "a small job takes the small node with all its memory, whatever the default" {
    conf DefMemPerCPU=100
    cluster '[8 2/2]'
    for memory in --comment=default --mem=500 --mem-per-cpu=10; do
        allocate -c1 --whole-nodes "$memory"
        runs_on "$job" '[0 2]'
        has_memory "$job" '[0 2000]'
        cancel "$job"
    done
    allocate --whole-nodes --mem=3000
    has_memory "$job" '[8000 0]'
}

@test "a job waits for a node that nobody uses" {
    cluster '[7 7]'
    submit --whole-nodes
    stays_pending "$job"
    vacate n2
    runs_on "$job" '[0 8]'
}

@test "a job leaves the node with a GPU alone" {
    with_slurmd
    gpus 1 n1 n3
    cluster '[8 8 8]'
    lands_on '[0 8 0]' -N1 --whole-nodes
}

@test "whole nodes waste least with no topology too" {
    no_topology
    cluster '[16 16 12 24 24]'
    lands_on '[0 0 0 24 24]' -n48 --whole-nodes
    lands_on '[0 0 0 24 24]' -n48 --exclusive
    lands_on '[0 0 12 0 0]' -c1 --whole-nodes
}

@test "a strict job avoids pools, and another is told that it may share with one" {
    seven_and_one 'nodes: n1'
    cluster '[8 8]'
    allocate -p two -N1 --whole-nodes=strict
    runs_on "$job" '[0 8]'
    lacks "$said" special
    declines -p two --whole-nodes=strict
    cancel_all
    refused_with '2 1 special' -p two -N2 --whole-nodes=strict
    allocate -p two -N2 --whole-nodes
    runs_on "$job" '[7 8]'
    mentions "$said" espalier special
    lands_on '[1 0]' -p one
    run -0 sbatch -p two -N2 --whole-nodes --output=/dev/null --wrap=true
    mentions "$output" espalier special
}

@test "a pool that yields shares no node with a strict job, and is not mentioned" {
    seven_and_one 'exclusive_jobs: yield'
    cluster '[8 8]'
    lands_on '[8 8]' -p two -N2 --whole-nodes=strict
    allocate -p two -N2 --whole-nodes
    lacks "$said" special
}

@test "waste is counted without the pool's cores" {
    seven_and_one
    cluster '[8 8 9 9 16]'
    lands_on '[0 0 8 8 0]' -p two -n16 --whole-nodes
    lands_on '[7 7 0 0 0]' -p two -n14 --exclusive
}

@test "whole nodes combine with a span" {
    cluster '[8 7][8 7]'
    submit -N2 --whole-nodes --span=leaf
    stays_pending "$job"
    vacate n4
    runs_on "$job" '[0 0][8 8]'
    has_memory "$job" '[0 0][8000 8000]'
    comment_has "$job" --span=leaf --whole-nodes
}

@test "a queued job still gets whole nodes after an update and a restart" {
    with_slurmd
    partition shared OverSubscribe=YES:4
    cluster '[8]'
    submit -p shared --whole-nodes --hold
    scontrol update JobId="$job" OverSubscribe=YES || true
    restart_controller
    scontrol release "$job"
    runs_on "$job" '[8]'
    has_memory "$job" '[8000]'
}

@test "a wrong value, or fill with a number of tasks for each node, is refused" {
    cluster '[8]'
    refused --whole-nodes=strcit
    mentions "$output" strcit strict
    refused_with 'fill ntasks-per-node' --whole-nodes=fill --ntasks-per-node=2
    refused_with 'fill ntasks-per-node' --ntasks-per-node=2 --whole-nodes=strict,fill
    lands_on '[8]' --whole-nodes=Fill,STRICT -n2
}
