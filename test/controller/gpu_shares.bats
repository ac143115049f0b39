#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Pools with cores_per_gpu: no job gets the share of a GPU that it does not hold.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "jobs without GPUs get the rest of a node, and each GPU has its share on its socket" {
    feeding '[12]'
    refused_with '5 4 feed' -c5
    refused_with '4001 4000 feed' --mem=4001
    allocate -c4 --mem=4000
    equal "$(cpus_of "$job")" '0 1 6 7'
    declines -c1
    for expected in '0: 2 3' '1: 4 5' '2: 8 9' '3: 10 11'; do
        allocate --gres=gpu:1 --gres-flags=enforce-binding -c2 --mem=2000
        equal "$(gpus_of "$job"): $(cpus_of "$job")" "$expected"
    done
}

@test "a job may have the shares of its GPUs and the rest, and no more" {
    feeding '[12]'
    refused_with '7 6 feed' --gres=gpu:1 -c7
    contains "$output" 'with what 1 GPU owns in pool feed' 'or for more GPUs'
    refused_with '8001 8000 feed' --gres=gpu:2 --mem=8001
    allocate --gres=gpu:1 -c6 --mem=6000
    declines --gres=gpu:1 -c3
    declines --gres=gpu:1 --mem=2001
    idle_gpus_can_be_used 3
    cancel_all
    allocate --gres=gpu:1 -c1 --mem=1
    allocate -c1 --mem=1000
    declines --gres=gpu:3 -c10
    declines --gres=gpu:3 --mem=9001
    lands_on '[9]' --gres=gpu:3 -c9 --mem=9000
}

@test "shares hold for every way of asking on one node" {
    feeding '[12]'
    allocate -c4 --mem=4000
    for options in --gres=gpu:a100:2 --gpus=2 --gpus-per-node=2 '--gpus-per-socket=1 --sockets-per-node=2'; do
        read -ra words <<<"$options"
        declines "${words[@]}" -N1 -n5
        allocate "${words[@]}" -N1 -n4 --mem=4000
        held=$job
        idle_gpus_can_be_used 2
        cancel "$held"
    done
    declines --gpus-per-task=1 -n2 -c3
    lands_on '[4]' --gpus-per-task=1 -n2 -c2
    declines --gpus=2 --cpus-per-gpu=3
    lands_on '[4]' --gpus=2 --cpus-per-gpu=2
    declines --gpus=2 --mem-per-gpu=2001
    lands_on '[+]' --gpus=2 --mem-per-gpu=2000
    declines --ntasks-per-gpu=3 -n6
    lands_on '[4]' --ntasks-per-gpu=2 -n4
    lands_on '[2]' --ntasks-per-gpu=2 --gres=gpu:a100:1
}

@test "a total of GPUs over several nodes brings just their shares" {
    feeding '[12 12]'
    refused_with '19 18 feed' --gpus=5 -n19
    allocate --gpus=5 -n18
    idle_gpus_can_be_used 3
    cancel_all
    allocate -N2 --ntasks-per-node=4 --mem=4000
    declines --gpus=5 -n11
    for options in '--gpus=5 -n10' '--gpus-per-task=1 -n5 -c2' '--gpus=5 --cpus-per-gpu=2' '--gpus=5 -N2 --mem=4000'; do
        read -ra words <<<"$options"
        allocate "${words[@]}"
        held=$job
        idle_gpus_can_be_used 3
        cancel "$held"
    done
}

@test "a job that needs more than its shares goes where the rest is free" {
    feeding '[12 12][12 12]'
    allocate -w 'n[1-2]' -N2 --ntasks-per-node=3
    allocate -w n3 --gres=gpu:1
    allocate --gpus=6 -n19
    runs_on "$job" '[0 0][+ +]'
}

@test "each type has its own share, and a job that names none gets that of its GPU" {
    socket_gpus a100 6 n1
    socket_gpus h100 6 n2
    pools 'name: small, gres: gpu:a100, cores_per_gpu: 1' 'name: large, gres: gpu:H100, cores_per_gpu: 3'
    cluster '[12 12]'
    refused_with '9 8 small' -c9
    allocate -c8
    runs_on "$job" '[8 0]'
    declines --gres=gpu:a100:1 -c2
    lands_on '[0 3]' --gres=gpu:1 -c3
    lands_on '[1 0]' --gres=gpu:a100:1
    contains "$(espalier pools)" '3 cores and 3000M for each h100 GPU; 0 of 4 GPUs in use'
}

@test "on a node with unequal shares, a job that names no type gets one that will do" {
    with_slurmd
    conf GresTypes=gpu
    node_conf Gres=gpu:small:1,gpu:large:1 n1
    touch gpu0 gpu1
    printf '%s\n' "Name=gpu Type=small File=$CLUSTER/gpu0" "Name=gpu Type=large File=$CLUSTER/gpu1" >gres.conf
    pools 'name: small, gres: gpu:small, cores_per_gpu: 1' 'name: large, cores_per_gpu: 6'
    cluster '[8]'
    lands_on '[7]' --gres=gpu:1 -c7
    lands_on '[1]' --gres=gpu:1 --mem=7000
}

@test "shares hold on nodes that have not registered" {
    gpus 2 n1
    pools 'name: feed, cores_per_gpu: 2, memory_per_gpu: 2000'
    cluster '[8]'
    allocate --gres=gpu:1 -c6 --mem=6000
    declines -c1
    declines --gres=gpu:1 -c3
    idle_gpus_can_be_used 1
}

@test "an exclusive job leaves the GPUs that it did not ask for with their shares" {
    feeding '[12]'
    allocate --exclusive --mem=0
    runs_on "$job" '[4]'
    idle_gpus_can_be_used 4
    cancel_all
    allocate --gres=gpu:1 -c2
    allocate --exclusive --mem=0 --gres=gpu:1
    runs_on "$job" '[6]'
    has_memory "$job" '[6000]'
    declines -c1
    idle_gpus_can_be_used 2
    cancel_all
    lands_on '[12]' --exclusive --gres=gpu:4
}

@test "an exclusive job needs CPUs only for the GPUs that it gets" {
    conf DefCpuPerGPU=4
    feeding '[12 12]'
    allocate --exclusive --gres=gpu:1
    allocate -w n2 --gres=gpu:1 -c1
    lands_on '[0 6]' --exclusive --gres=gpu:1
    cancel_all
    lands_on '[+ +]' --exclusive --gpus=3 -N2
}

@test "backfill plans for the GPU that comes free first, and starts no job on its share" {
    only_scheduler backfill
    feeding '[12]'
    for minutes in 300 200 20 100; do
        submit --gres=gpu:1 -c1 --time="$minutes"
        eventually has_started "$job"
        ((minutes != 20)) || first=$job
    done
    submit -c4 --time=500
    eventually has_started "$job"
    submit --gres=gpu:1 -c2 --time=10
    member=$job
    eventually time_of "$member" StartTime
    equal "$(time_of "$member" StartTime)" "$(time_of "$first" EndTime)"
    submit -c1 --time=1
    stays_pending "$job"
    cancel "$first"
    runs_on "$member" '[2]'
    job_is "$job" PENDING
}

@test "a job preempts for the GPUs and the rest, and spares those within other shares" {
    conf PreemptType=preempt/partition_prio PreemptMode=CANCEL
    partition high PriorityTier=2
    feeding '[12]'
    for name in a b c d; do allocate -J "$name" --gres=gpu:1 -c2 --mem=2000; done
    allocate -J rest -c4
    submit -p high -c4
    runs_on "$job" '[4]'
    equal "$(squeue -h -p all -t R -o %j | sort | xargs)" 'a b c d'
    submit -p high --gres=gpu:2 -c4 --mem=4000
    runs_on "$job" '[4]'
    equal "$(squeue -h -p all -t R | wc -l)" 2
}

@test "shares hold over a restart" {
    feeding '[12]'
    allocate --gres=gpu:2 -c1 --mem=1
    allocate --gres=gpu:1 -c4 --mem=5000
    restart_controller
    declines -c3
    declines --mem=1001
    declines --gres=gpu:1 -c5
    lands_on '[4]' --gres=gpu:1 -c4 --mem=3000
}

@test "a job with a shard has no share, and its GPU is not chosen for another" {
    socket_gpus a100 6 n1
    conf GresTypes=gpu,shard
    # shellcheck disable=SC2034 # The harness reads it.
    node_settings[1]=' Gres=gpu:a100:4,shard:8'
    echo 'NodeName=n1 Name=shard Count=8' >>gres.conf
    pools 'name: feed, cores_per_gpu: 2, memory_per_gpu: 2000'
    cluster '[12]'
    refused_with '5 4 feed' --gres=shard:1 -c5
    allocate --gres=shard:1 -c4
    idle_gpus_can_be_used 3
}

@test "a pool of one size lies on the sockets of its GPUs" {
    socket_gpus a100 4 n1
    pools 'name: feed, cores: 2, gres: [gpu], confine: false'
    cluster '[8]'
    allocate -c6
    allocate --gres=gpu:2 --gres-flags=enforce-binding
    allocate --gres=gpu:2 --gres-flags=enforce-binding
    contains "$(espalier pools)" 'feed: 2 of 2 CPUs in use' 'cores 3,7 '
}

@test "place, explain, pools and map give the numbers" {
    feeding '[12][12]'
    allocate -w n1 --gres=gpu:3 -c7
    allocate -w n2 -c4
    equal "$(espalier place --json -c3 | json 'j["nodes"], j["starts_now"]')" "('n1', True)"
    equal "$(espalier place --json --gres=gpu:2 -c4 | json 'j["nodes"], j["starts_now"]')" "('n2', True)"
    submit --gres=gpu:2 -c5
    contains "$(espalier explain "$job")" '5 CPUs' 'pool feed keeps 2 cores and 2000 MB for each GPU'
    contains "$(espalier pools)" 'feed: 6 of 16 CPUs in use' '2 cores and 2000M for each a100 GPU; 3 of 8 GPUs in use'
    contains "$(espalier map)" '11 of 24 CPUs, 3/8 a100 GPUs in use' '7/12 CPUs, 3/4 a100 GPUs'
    equal "$(espalier map --json | json 'j["gpus"]')" "[{'type': 'a100', 'count': 8, 'used': 3}]"
}

@test "check names the line of a share that cannot be, and a pool that gets no member" {
    conf GresTypes=gpu
    node_conf Gres=gpu:a100:4 n1 n2
    site '[8 8]'
    policy pools: '  - name: feed' '    cores_per_gpu: 3'
    run -1 espalier check
    contains "$output" 'espalier.yaml:3: error: pool feed: it asks for 12 cores (3 for each of 4 GPUs), but node n1 has 8'
    policy pools: '  - name: feed' '    cores_per_gpu: 1' '    gres: [gpu:a10]'
    run -1 espalier check
    contains "$output" "espalier.yaml:4: error: pool feed: no node has 'gpu:a10'" gpu:a100
    pools 'name: first, cores: 1, gres: [gpu], nodes: n1' 'name: second, cores: 1, gres: [gpu], nodes: n2'
    run espalier check
    contains "$output" 'espalier.yaml:3: warning: pool second: it never has a member'
}

# Stock 22.05 gives this job 10 CPUs, and not 12.
# bats test_tags=slow
@test "a job for a total of GPUs on several nodes gets no fewer CPUs by DefCpuPerGPU than in stock Slurm" {
    cpus_for_three_gpus() {
        allocate -w n2 --gres=gpu:3 -c6 --mem=100
        allocate -N2 --ntasks-per-node=1 --gpus=3 --mem=100
        cpus=$(field "$job" NumCPUs)
    }
    conf DefCpuPerGPU=4
    use_stock
    feeding '[12 12]'
    cpus_for_three_gpus
    stock=$cpus
    stop_daemons
    use_espalier
    cluster '[12 12]'
    cpus_for_three_gpus
    at_least "$cpus" "$stock"
}

@test "a job takes its GPU's cores first, also while a reservation holds cores" {
    feeding '[12 12]'
    scontrol create reservation ReservationName=held Users=root StartTime=now-1minute Duration=UNLIMITED \
        Nodes=n2 CoreCnt=1
    allocate -w n1 --gres=gpu:1 -c2 --mem=100
    equal "$(gpus_of "$job") $(cpus_of "$job")" '0 2 3'
}
