#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What a pool has on a node: cores, hardware threads and memory.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "each side is charged only against its own memory" {
    seven_and_one 'memory: 1500M'
    cluster '[8]'
    allocate -p two --mem=6000
    outsider=$job
    declines -p two --mem=501
    allocate -p one --mem=1500
    member=$job
    lands_on '[1]' -p two --mem=500
    declines -p two --mem=501
    cancel "$outsider"
    lands_on '[5]' -p two -n5 --mem-per-cpu=1300
    cancel "$member"
    allocate -p one --mem=100
    allocate -p two --mem=6500
    declines -p two --mem=1
}

@test "a pool's memory is its cores' share unless given, and members divide it" {
    three_partitions
    pools 'name: special, cores: 2, partitions: [one]'
    node_conf RealMemory=32000 n2
    cluster '[8 16]'
    allocate -p two -N2 --mem=0
    has_memory "$job" '[6000 28000]'
    cancel "$job"
    allocate -p one -N2 --mem=1500
    declines -p one -w n1 --mem=501
    lands_on '[0 1]' -p one --mem=2500
    lands_on '[1 0]' -p one -w n1 --mem=500
}

@test "several pools divide a node, each on its own nodes" {
    three_partitions
    partition three PriorityTier=2 Nodes='n[1-2]'
    pools 'name: small, cores: 1, memory: 500M, partitions: [one], nodes: "n[2-3]"' \
        'name: large, cores: 3, memory: 2G, partitions: [three]'
    cluster '[8 8 8 8]'
    allocate -p two -N4 --whole-nodes
    runs_on "$job" '[5 4 7 8]'
    has_memory "$job" '[5952 5452 7500 8000]'
    allocate -p three -n6 --mem=2G
    runs_on "$job" '[3 3 0 0]'
    is_member "$job" large
    allocate -p one -n2 --mem=500
    runs_on "$job" '[0 1 1 0]'
    is_member "$job" small
    scancel -p two
    declines -p one
    declines -p three
}

@test "a pool has whole cores, with their hardware threads" {
    seven_and_one
    threads_per_core 2
    cluster '[4/4]'
    allocate -p one -c2
    matches "$(cpus_of "$job")" '^(0 1|2 3|4 5|6 7)$'
    cancel "$job"
    refused_with special -p one -c3
    refused_with special -p two -N1 -n7
    refused -p two -N1 -n4 --threads-per-core=1
    for _ in 1 2 3; do allocate -p two; done
    declines -p two
    lands_on '[2]' -p one
}

@test "a pool lies within one socket, and jobs that count sockets stay out of it" {
    three_partitions
    pools 'name: special, cores: 2, partitions: [one]'
    sockets_per_node 2
    cluster '[8]'
    allocate -p one -c2
    matches "$(cpus_of "$job")" '^([0-3] [0-3]|[4-7] [4-7])$'
    cancel "$job"
    for shape in '-n6 -m block:cyclic' '-n6 -m block:block' '-n4 --ntasks-per-socket=2' '-n2 -c3'; do
        read -ra words <<<"$shape"
        allocate -p two "${words[@]}"
        allocate -p one -c2
        cancel_all
    done
}

@test "a pool keeps clear of specialised cores and memory" {
    seven_and_one
    with_slurmd
    conf AllowSpecResourcesUsage=yes
    node_conf 'CpuSpecList=0,7 MemSpecLimit=2000' n1
    cluster '[8]'
    allocate -p two --whole-nodes
    runs_on "$job" '[5]'
    outsider=$job
    allocate -p one --mem=0
    matches "$(cpus_of "$job")" '^[1-6]$'
    equal "$(holdings | awk '{ sum += $4 } END { print sum }')" 6000
    cancel "$outsider" "$job"
    allocate -p two --core-spec=0
    runs_on "$job" '[7]'
    lands_on '[1]' -p one
}

@test "members that are not confined use the other cores too, but not another pool's" {
    three_partitions
    pools 'name: special, cores: 2, partitions: [one], confine: false' 'name: other, cores: 1, partitions: [three]'
    cluster '[8]'
    lands_on '[7]' -p one -c7 --mem=7000
    refused_with '8 7' -p one -c8
    allocate -p two -c5 --mem=5000
    lands_on '[2]' -p one -c2 --mem=2000
    cancel_all
    allocate -p one -c2 --mem=2000
    lands_on '[5]' -p two -c5 --mem=5000
}

@test "pools work with no topology" {
    seven_and_one
    no_topology
    cluster '[8 8]'
    allocate -p two -n14
    runs_on "$job" '[7 7]'
    declines -p three
    allocate -p one -n2
    is_member "$job" special
    declines -p one
    refused_with '8 7 special' -p two -c8
}

@test "pools work where Slurm does not allocate memory, and in a partition that it places itself" {
    seven_and_one
    conf SelectTypeParameters=CR_Core
    partition three LLN=YES
    cluster '[8 8]'
    for options in '-p three' '-p two --spread-job' '-p two --contiguous'; do
        read -ra words <<<"$options"
        allocate "${words[@]}" -n14
        declines "${words[@]}"
        lands_on '[1 1]' -p one -n2
        cancel_all
    done
}

@test "placement and spans count only the cores of the job's side" {
    seven_and_one
    cluster '[8 8][8 12]'
    lands_on '[0 0][+ +]' -p two -n15
    refused_with '19 18' -p two -n19 --span=leaf
    refused_with '3 2' -p one -n3 --span=leaf
    allocate -p one -w n1
    allocate -p one -n2 --span=leaf --core-pool=special
    runs_on "$job" '[0 0][1 1]'
    comment_has "$job" '2 nodes, pool special; ' --span=leaf --core-pool=special
}

pools_have_no_effect() {
    seven_and_one
    echo "mode: $1" >>espalier.yaml
    cluster '[8]'
    lands_on '[8]' -p one -c8 --mem=8000
    allocate -p two -c8 --mem=8000
    submit -p one
    stays_pending "$job"
    at_least "$(field "$job" Priority)" 2
}

@test "mode off sets nothing aside" { pools_have_no_effect off; }

@test "mode observe sets nothing aside, and logs what would change" {
    pools_have_no_effect observe
    logged 'espalier: observe:' special
}
