#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The GPUs of exclusive jobs. The nodes are real, so that Slurm knows each device.
# shellcheck disable=SC2154 # The harness sets job.

load harness

# has_gpus JOB LIST: the devices that Slurm has given it, as in 0-3.
has_gpus() {
    eventually has_started "$1"
    contains "$(scontrol -d show job "$1")" "(IDX:$2)"
}

@test "a job that a rule makes exclusive has all the typed GPUs of its node" {
    typed_gpus a100 4 n1
    policy exclusive: '  - {when: always}'
    cluster '[8]'
    for options in --gres=gpu:2 --gres=gpu:a100:1 --gpus=3 -n1; do
        submit "$options"
        has_gpus "$job" 0-3
        cancel "$job"
    done
}

@test "under a rule, a requeued job and the rest of an array still need the GPUs that they asked for" {
    with_slurmd
    gpus 1 n1
    gpus 2 n2
    policy exclusive: '  - {when: always}'
    cluster '[8 8 8]'
    submit --gres=gpu:2 --array=1-2 --requeue
    array=$job
    eventually holds all '[0 8 0]'
    stays_pending "${array}_2"
    scancel "${array}_2"
    first=$(squeue -h -t R -o %A)
    scontrol requeuehold "$first"
    eventually waits_as "$first" shared
    allocate -w n2
    blocker=$job
    scontrol update JobId="$first" StartTime=now
    scontrol release "$first"
    stays_pending "$first"
    cancel "$blocker"
    has_gpus "$first" 0-1
}

@test "an exclusive job has all GPUs of a node without a pool, and those it asks for beside one" {
    typed_gpus a100 4 n1 n2
    three_partitions
    pools 'name: special, cores: 1, partitions: [one], nodes: n1'
    cluster '[8 8]'
    submit -p two -w n2 --exclusive --gres=gpu:2
    has_gpus "$job" 0-3
    submit -p two -w n1 --exclusive --gres=gpu:2 --mem-per-gpu=1000
    has_gpus "$job" 0-1
    has_memory "$job" '[2000 0]'
}

@test "beside a pool, an exclusive job with bound GPUs has one for each task" {
    with_slurmd
    sockets_per_node 2
    threads_per_core 2
    conf GresTypes=gpu
    node_conf Gres=gpu:4 n1
    touch gpu{0..3}
    printf 'Name=gpu File=%s Cores=%s\n' "$PWD/gpu[0-1]" 0-5 "$PWD/gpu[2-3]" 6-11 >gres.conf
    seven_and_one
    cluster '[12]'
    # 22.05 refuses 3 CPUs for each on a node that lacks a core, with no Espalier too.
    if slurm_is_at_least 24.11; then cpus=3; else cpus=2; fi
    submit -p two --exclusive -n4 -c "$cpus" --gpus-per-task=1 --gres-flags=enforce-binding
    has_gpus "$job" 0-3
}

@test "an exclusive job starts beside a member that holds a GPU, and gets another" {
    typed_gpus a100 2 n1
    seven_and_one
    cluster '[8]'
    submit -p one --gres=gpu:1 -t 10
    member=$job
    has_gpus "$member" 0
    submit -p two --exclusive --gres=gpu:1
    has_gpus "$job" 1
    cancel "$job"
    submit -p two --exclusive --gres=gpu:2
    stays_pending "$job"
    eventually time_of "$job" StartTime
    between 0 $(($(time_of "$job" StartTime) - $(time_of "$member" EndTime))) 120
    cancel "$member"
    has_gpus "$job" 0-1
    lacks "$(controller_log)" 'error: gres'
}

@test "an exclusive job is planned behind a GPU job that lies partly beside a pool, and may preempt it" {
    with_slurmd
    gpus 2 n1 n2
    conf PreemptType=preempt/partition_prio PreemptMode=CANCEL
    partition two PriorityTier=1
    partition one PriorityTier=2
    partition high PriorityTier=3
    pools 'name: special, cores: 1, partitions: [one], nodes: n1'
    cluster '[8 8]'
    submit -p two -N2 --gres=gpu:1 -t 10
    running=$job
    runs_on "$running" '[1 1]'
    submit -p two -N2 --exclusive
    eventually time_of "$job" StartTime
    between 0 $(($(time_of "$job" StartTime) - $(time_of "$running" EndTime))) 120
    submit -p high -N2 --exclusive
    runs_on "$job" '[7 8]'
    equal "$(controller_log | grep -i 'error.*gres')" ''
}

@test "a limit on GPUs counts all those that a rule gives a job" {
    with_slurmd
    gpus 4 n1
    gpus 2 n2
    policy exclusive: '  - {when: always}'
    prepare_cluster '[8 8]'
    start_accounting
    conf AccountingStorageEnforce=associations,qos,limits AccountingStorageTRES=gres/gpu
    register account a
    register user root account=a
    # The database learns of GPUs from the controller.
    start_controller
    sacctmgr -iQ modify qos normal set MaxTRESPerUser=gres/gpu=2
    start_nodes
    submit -A a -w n1 --gres=gpu:1 --hold
    eventually sh -c 'scontrol show assoc_mgr flags=qos | grep -F "gres/gpu=2("'
    scontrol release "$job"
    stays_pending "$job"
    submit -A a --gres=gpu:1
    has_gpus "$job" 0-1
}
