#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Settings of Slurm's that change where a pool lies, or what fits in and beside it.
# shellcheck disable=SC2154 # The harness sets job.

load harness

cores_of_pool() { espalier pools --json | json 'j["pools"][0]["shares"][0]["cores"]'; }

@test "memory is no reason to refuse a job in a partition that does not count it" {
    seven_and_one
    partition nomem SelectTypeParameters=CR_Core
    cluster '[8]'
    refused_with '7500 7000' -p two --mem=7500
    lands_on '[1]' -p nomem --mem=7500
}

@test "a pool cannot ask for memory on the nodes of a partition that does not count it" {
    seven_and_one 'memory: 1G'
    partition nomem SelectTypeParameters=CR_Core Nodes=n2
    prepare_cluster '[8 8]'
    controller_refuses_to_start
    logged espalier.yaml:2: 'partition nomem does not count memory' n2 CR_Core_Memory
    run -1 espalier check
    contains "$output" 'espalier.yaml:2: error: pool special: partition nomem does not count memory'

    partition nomem SelectTypeParameters=CR_Core_Memory Nodes=n2
    start_controller
    run -0 espalier check
    stop_controller
    partition nomem SelectTypeParameters=CR_Core Nodes=n2
    start_controller
    logged 'partition nomem does not count memory' 'using the saved copy'
    refused_with '8 7' -p two -c8
}

@test "a pool cannot lie on nodes of a partition that gives out sockets, and a saved one holds there" {
    sockets_per_node 2
    seven_and_one
    partition two SelectTypeParameters=CR_Socket_Memory
    prepare_cluster '[8]'
    controller_refuses_to_start
    logged espalier.yaml:2: 'partition two gives out whole sockets' n1
    run -1 espalier check
    contains "$output" 'espalier.yaml:2: error: pool special: partition two gives out whole sockets'

    partition two
    start_controller
    stop_controller
    partition two SelectTypeParameters=CR_Socket_Memory
    start_controller
    logged 'using the saved copy'
    allocate -p two --mem=100
    declines -p two --mem=100
    lands_on '[1]' -p one
}

@test "a member's partition may count memory where the cluster does not" {
    seven_and_one
    conf SelectTypeParameters=CR_Core
    partition one PriorityTier=2 SelectTypeParameters=CR_Core_Memory
    cluster '[8]'
    lands_on '[1]' -p one --mem=100
}

@test "pools work where SelectTypeParameters is left at its default" {
    seven_and_one 'memory: 1G'
    conf '#SelectTypeParameters='
    cluster '[8]'
    lands_on '[1]' -p one
}

@test "a pool keeps off the cores that are restricted to GPUs" {
    slurm_is_at_least 24.05 || skip "this Slurm has no RestrictedCoresPerGPU"
    with_slurmd
    sockets_per_node 2
    conf GresTypes=gpu
    node_conf 'Gres=gpu:1 RestrictedCoresPerGPU=4' n1
    touch gpu0
    echo "Name=gpu File=$PWD/gpu0 Cores=4-7" >gres.conf
    seven_and_one
    cluster '[8]'
    equal "$(cores_of_pool)" '[3]'
    refused_with '4 3 special' -p two -c4
    lands_on '[7]' -p two --exclusive -c7
    lands_on '[7]' -p two -c7 --gres=gpu:1
    allocate -p two -c3
    allocate -p one
    contains "$(scontrol -d show job "$job")" 'CPU_IDs=3 '

    pools 'name: special, cores: 5, partitions: [one]'
    run -1 espalier check
    contains "$output" 'RestrictedCoresPerGPU keeps 4 of node n1'
}

@test "a job with GPUs is judged by the memory and CPUs for each GPU" {
    with_slurmd
    gpus 4 n1
    conf DefMemPerCPU=1000 DefMemPerGPU=200
    partition hungry DefMemPerGPU=600
    partition busy DefCpuPerGPU=3
    pools 'name: feed, cores: 2, memory: 500M, gres: [gpu]'
    cluster '[8]'
    lands_on '[1]' --gres=gpu:1
    lands_on '[1]' -G2
    lands_on '[1]' -p hungry --gres=gpu:1 --mem-per-gpu=100
    lands_on '[2]' -p busy --gres=gpu:1 -c2
    lands_on '[2]' -p busy --gres=gpu:1 --cpus-per-gpu=2
    refused_with '600 500 feed' --gres=gpu:3
    refused_with '600 500 feed' -p hungry --gres=gpu:1
    refused_with '700 500 feed' --gres=gpu:1 --mem-per-gpu=700
    refused_with '3 2 feed' -p busy --gres=gpu:1
    refused_with '4 2 feed' --gres=gpu:2 --cpus-per-gpu=2
}

@test "a job with several QOS is accepted if it fits with any" {
    slurm_is_at_least 24.11 || skip "this Slurm takes one QOS for a job"
    pools 'name: fast, cores: 1, qos: [urgent]'
    prepare_cluster '[8]'
    start_accounting
    register qos urgent
    register account a
    register user root account=a qos=normal,urgent defaultqos=normal
    start_controller
    submit -A a --qos=urgent,normal -c7
    runs_on "$job" '[7]'
    submit -A a --qos=normal,urgent --core-pool=fast
    runs_on "$job" '[1]'
    refused_with '8 1 fast' -A a --qos=urgent,normal -c8
    refused_with '2 1 fast' -A a --qos=urgent,normal -c2 --core-pool=fast
}

@test "a pool may wait for dynamic nodes, and they get it" {
    no_topology
    conf MaxNodeCount=4 TreeWidth=65533 'NodeSet=later Feature=later'
    # Older versions hide a cloud node that is powered down.
    slurm_is_at_least 23.02 || conf PrivateData=cloud
    partition one Nodes=later
    pools 'name: special, cores: 1, partitions: [one]' 'name: named, cores: 2, nodes: d1, on_request: true'
    cluster '[8]'
    logged 'pool special' 'dynamic nodes'
    run -0 espalier check
    contains "$output" 'pool special: it has no nodes for now' "there is no node 'd1' for now"

    scontrol create NodeName=d1 NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000 Features=later State=CLOUD
    equal "$(cores_of_pool)" '[7]'
    refused_with '2 1 special' -p one -c2
    refused_with '6 5' -w d1 -c6
}

@test "a job that a pool keeps off a node that it names is refused with the numbers" {
    partition one
    pools 'name: p, cores: 1, partitions: [one], nodes: n2'
    cluster '[8 8]'
    refused_with '8 7' -w n2 -N1 -n8
    refused_with '8 7' -w n2 -c8
    refused_with '7500 7000' -w n2 --mem=7500
    lands_on '[0 7]' -w n2 -N1 -n7
    lands_on '[8 7]' -w n2 -N2 -n15
}

@test "an exclusive job whose memory for each CPU does not fit is refused with the numbers" {
    conf DefMemPerCPU=1000
    seven_and_one 'memory: 2000M'
    cluster '[8]'
    refused_with '7000 6000 special' -p two --exclusive
    refused_with '6300 6000 special' -p two --whole-nodes --mem-per-cpu=900
    lands_on '[7]' -p two --exclusive --mem-per-cpu=857
    lands_on '[7]' -p two --whole-nodes
}

@test "a span with too few GPUs of a type is refused with the numbers" {
    with_slurmd
    conf GresTypes=gpu
    touch gpu{0,1}
    node_conf Gres=gpu:h100:2 n1 n3
    node_conf Gres=gpu:a100:2 n2
    printf "NodeName=%s Name=gpu Type=%s File=$PWD/gpu[0-1]\n" n1,n3 h100 n2 a100 >gres.conf
    cluster '[8 8][8]'
    refused_with '2 1 leaf' -N2 --gpus-per-node=h100:2 --span=leaf
    refused_with '4 2 leaf' --gpus=h100:4 --span=leaf
    lands_on '[1 1][0]' -N2 --gpus-per-node=2 --span=leaf
    lands_on '[1 0][1]' -N2 --gpus-per-node=h100:2
}

@test "a cluster that has only dynamic nodes starts, and keeps its pool over a restart" {
    no_topology
    conf MaxNodeCount=4 TreeWidth=65533
    pools 'name: special, cores: 1, on_request: true'
    node_lines() { :; }
    cluster '[8]'
    scontrol create NodeName=d1 NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000 State=CLOUD
    refused_with '8 7 special' -c8
    restart_controller
    refused_with '8 7 special' -c8
    reconfigure
    refused_with '8 7 special' -c8
}
