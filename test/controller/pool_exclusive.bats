#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Jobs that ask for all of a node, or to share its cores, beside a pool.
# shellcheck disable=SC2154 # The harness sets job.

load harness

# in_both_orders CPUS OPTION...: such an outsider and a member with all the pool's memory share n1.
in_both_orders() {
    allocate -p two "${@:2}"
    runs_on "$job" "$1"
    allocate -p one --mem=1500
    apart one
    cancel_all
    allocate -p one --mem=1500
    allocate -p two "${@:2}"
    runs_on "$job" "$1"
    apart one
    cancel_all
}

@test "beside a pool, an exclusive job waits rather than start without room for its tasks" {
    seven_and_one
    cluster '[8 8 8]'
    allocate -p two -w n3
    blocker=$job
    declines -p two --exclusive -n3 -c4
    cancel "$blocker"
    lands_on '[7 7 7]' -p two --exclusive -n3 -c4
}

@test "a member starts beside a job that asks for everything, and the other way round" {
    seven_and_one 'memory: 1500M'
    conf AllowSpecResourcesUsage=yes
    partition three OverSubscribe=EXCLUSIVE
    cluster '[8]'
    in_both_orders '[7]' --exclusive
    in_both_orders '[1]' --mem=0
    in_both_orders '[7]' --exclusive --mem=0
    in_both_orders '[7]' --whole-nodes
    in_both_orders '[7]' --core-spec=0
    in_both_orders '[+]' --core-spec=2
    in_both_orders '[+]' --overcommit -n20
    # Slurm itself offers such a partition idle nodes only.
    allocate -p three
    runs_on "$job" '[7]'
    allocate -p one --mem=1500
    apart one
}

@test "such a job gets the node less its pool, and shares that with nobody" {
    seven_and_one 'memory: 1500M'
    partition two OverSubscribe=YES:4
    cluster '[8 12]'
    allocate -p two -N2 --exclusive --mem=0
    runs_on "$job" '[7 11]'
    has_memory "$job" '[6500 10500]'
    equal "$(field "$job" NumCPUs)" 18
    cancel "$job"
    allocate -p two -N2 --exclusive
    declines -p two --oversubscribe
    declines -p three
    cancel_all
    allocate -p two -N2
    declines -p two --exclusive
    declines -p two --mem=0
}

@test "a member that asks for everything gets its pool and no more" {
    three_partitions
    conf AllowSpecResourcesUsage=yes
    pools 'name: special, cores: 2, partitions: [one]'
    cluster '[8]'
    for option in --exclusive --whole-nodes --core-spec=0; do
        allocate -p one --mem=0 "$option"
        runs_on "$job" '[2]'
        has_memory "$job" '[2000]'
        member=$job
        allocate -p two -c6 --mem=6000
        cancel "$member"
        lands_on '[2]' -p one --mem=0 "$option"
        cancel_all
    done
}

@test "oversubscribed jobs share cores only within their side" {
    seven_and_one
    partition one PriorityTier=2 OverSubscribe=FORCE:2
    partition two OverSubscribe=YES:3
    cluster '[8]'
    for _ in 1 2 3; do allocate -p two -c7 --oversubscribe; done
    declines -p two --oversubscribe
    for _ in 1 2; do allocate -p one; done
    declines -p one
    holds two '[7]'
    holds one '[1]'
    apart one
}

@test "a pool that yields goes to exclusive jobs only, once its members have left" {
    seven_and_one 'exclusive_jobs: yield'
    cluster '[8]'
    refused_with '8 7' -p two -c8
    allocate -p two --mem=0
    has_memory "$job" '[8000]'
    cancel "$job"
    allocate -p one
    member=$job
    submit -p two -c8 --whole-nodes
    stays_pending "$job"
    cancel "$member"
    runs_on "$job" '[8]'
    has_memory "$job" '[8000]'
    declines -p one
}

@test "an exclusive job takes the pool that yields and leaves the one that is kept" {
    three_partitions
    pools 'name: kept, cores: 1, partitions: [one]' 'name: lent, cores: 2, partitions: [three], exclusive_jobs: yield'
    cluster '[8]'
    allocate -p two --whole-nodes
    runs_on "$job" '[7]'
    has_memory "$job" '[7000]'
    lands_on '[1]' -p one --mem=1000
    declines -p three
}

@test "beside a kept pool an exclusive job gets the GPUs that it asks for, and in a partition without one all" {
    three_partitions
    partition three Nodes=n2
    gpus 4 n1 n2
    pools 'name: special, cores: 1, partitions: [one], nodes: n1'
    cluster '[8 8]'
    allocate -p two -w n1 --exclusive --gres=gpu:1
    contains "$(scontrol -d show job "$job")" JOB_GRES=gpu:1
    lands_on '[1 0]' -p one --gres=gpu:3
    allocate -p three --exclusive --gres=gpu:1
    contains "$(scontrol -d show job "$job")" JOB_GRES=gpu:4
}

@test "a shared job that was planned for a node that must reboot stays shared" {
    with_slurmd
    seven_and_one
    printf '#!/bin/sh\necho old\n' >helper
    chmod +x helper
    printf '%s\n' Feature={old,new}" Helper=$CLUSTER/helper" >helpers.conf
    conf NodeFeaturesPlugins=node_features/helpers RebootProgram=/bin/true
    cluster '[8]'
    submit -p two
    runs_on "$job" '[1]'
    submit -p two -C new
    stays_pending "$job"
    stays_pending "$job"
    scontrol update JobId="$job" Features=old
    runs_on "$job" '[1]'
}
