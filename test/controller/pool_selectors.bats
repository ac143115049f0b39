#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Which jobs belong to a pool.
# shellcheck disable=SC2154 # The harness sets job.

load harness

# belongs_to POOL OPTION...: such a job starts in that pool, or outside all for "-".
belongs_to() {
    submit "${@:2}"
    eventually has_started "$job"
    if [[ $1 == - ]]; then is_outsider "$job"; else is_member "$job" "$1"; fi || fail "for: sbatch ${*:2}"
    cancel "$job"
}

as_games=(--uid=games --gid=games)

@test "a job belongs to the first pool whose selectors it all matches" {
    three_partitions
    pools 'name: both, cores: 1, partitions: [one], users: [games]' \
        'name: person, cores: 2, users: [daemon, games]' 'name: queue, cores: 1, partitions: [one, three]'
    cluster '[8]'
    belongs_to both -p one "${as_games[@]}"
    belongs_to person -p three "${as_games[@]}" -c2
    belongs_to person -p one "${as_games[@]}" --core-pool=person -c2
    belongs_to queue -p three
    belongs_to - -p two -c4
    refused_with '5 4' -p two -c5
    refused_with 'person users' --core-pool=person
    refused_with 'queue partitions' -p two --core-pool=queue
}

@test "a pool on request takes only the jobs that name it" {
    pools 'name: debug, cores: 2, on_request: true'
    cluster '[8]'
    allocate -c6
    is_outsider "$job"
    declines -c1
    allocate -c2 --core-pool=Debug
    is_member "$job" debug
    comment_has "$job" '; --core-pool=debug'
    cancel_all
    refused_with '3 2 debug' -c3 --core-pool=debug
    refused_with 'debgu debug' --core-pool=debgu
    refused --core-pool='a b'
    refused --core-pool=
}

@test "a pool cannot be named on a cluster that has none" {
    cluster '[8]'
    refused_with pool --core-pool=special
}

@test "CPU jobs never hold the cores that are pooled for GPU jobs" {
    with_slurmd
    gpus 2 n1
    pools 'name: gpu, cores: 4, gres: [gpu], confine: false, nodes: n1'
    cluster '[8 8]'
    allocate -n12
    runs_on "$job" '[4 8]'
    declines -n1
    for option in --gres=gpu:1 --gpus=1 --gpus-per-node=1 --gpus-per-task=1; do
        belongs_to gpu -n1 -c4 "$option"
    done
    cancel_all
    lands_on '[8 0]' --gres=gpu:1 -c8
    refused_with 'gpu gres' --core-pool=gpu

    # An exclusive job would otherwise be given every GPU.
    allocate -w n1 --exclusive
    runs_on "$job" '[4 0]'
    lands_on '[4 0]' --gres=gpu:2 -c4
}

@test "a job in several partitions is on the side of the one that it starts in" {
    seven_and_one
    cluster '[8]'
    submit -p one,two -c7
    runs_on "$job" '[7]'
    is_outsider "$job"
    outsider=$job
    submit -p two,one
    runs_on "$job" '[1]'
    is_member "$job" special
    submit -p one,two --mem=1000
    stays_pending "$job"
    cancel "$outsider"
    runs_on "$job" '[1]'
    equal "$(field "$job" Partition)" two
    is_outsider "$job"
    refused_with 8 -p one,two -c8
}

@test "each component of a heterogeneous job is on its own side" {
    seven_and_one
    cluster '[8 8 8]'
    # Slurm never lets two components share a node.
    submit -p two -w n1 -c7 : -p one -n2
    eventually holds two '[7 0 0]'
    eventually holds one '[0 1 1]'
    refused_with '2 special' -p two : -p one -c2
}

@test "pools go by QOS and account, given or by default, also after an update" {
    pools 'name: fast, cores: 1, qos: [Urgent]' 'name: lab, cores: 2, accounts: [physics]'
    prepare_cluster '[8]'
    start_accounting
    register qos urgent
    register account physics,art,rush
    register user root account=physics,art qos=normal,urgent defaultqos=normal
    register user root account=rush qos=urgent defaultqos=urgent
    register user games account=physics
    start_controller

    belongs_to - -A art -c5
    belongs_to fast -A art --qos=urgent
    belongs_to fast -A rush
    belongs_to fast -A physics --qos=URGENT
    belongs_to lab -A Physics -c2
    belongs_to lab "${as_games[@]}" -c2
    belongs_to lab "${as_games[@]}" --core-pool=lab
    belongs_to fast -A rush --core-pool=fast
    refused_with '6 5' -A art -c6
    refused_with '2 1 fast' -A rush -c2
    refused_with '3 2 lab' "${as_games[@]}" -c3
    refused_with 'fast qos' -A art --core-pool=fast
    refused_with 'lab accounts' -A art --core-pool=lab

    allocate -A art -c5
    for change in QOS=urgent:fast Account=physics:lab; do
        submit -A art
        stays_pending "$job"
        scontrol update JobId="$job" "${change%:*}"
        runs_on "$job" '[1]'
        is_member "$job" "${change#*:}"
    done
}
