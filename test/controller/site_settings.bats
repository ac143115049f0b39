#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Settings of Slurm's that bear on the choice of nodes.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a user at a limit on nodes starts where stock Slurm would" {
    prepare_cluster '[8 8][16 8]'
    start_accounting
    conf AccountingStorageEnforce=associations,qos,limits
    register qos one MaxTRESPerUser=node=1
    register qos two GrpTRES=node=2
    register account a
    register user root account=a qos=normal,one,two defaultqos=normal
    policy 'placement: {weights: after-switches}'
    start_controller
    allocate -A a --qos=one -w n1 -c1
    allocate -A a -w n2 -c6
    submit -A a --qos=one -c1
    runs_on "$job" '[1 0][0 0]'
    # The lowest level would take a third node. 22.05 does not even try such a job.
    slurm_is_at_least 24.11 || return 0
    allocate -A a --qos=two -w n1,n3
    submit -A a --qos=two -N2
    runs_on "$job" '[1 0][1 0]'
    # Slurm cannot choose slices, so a job with those is tried on others than the tightest.
    cancel_all
    allocate -A a --qos=two -w n1,n2
    allocate -A a -w n3 -c15
    allocate -A a -w n4 -c7
    submit -A a --qos=two -N2 --slice=2
    runs_on "$job" '[1 1][0 0]'
}

@test "a partition need not count memory where the cluster does" {
    partition own SelectTypeParameters=CR_Core
    cluster '[8]'
    allocate --mem=7000
    lands_on '[1]' -p own --mem=2000
}

@test "MaxCPUsPerNode counts a partition's own CPUs, not those across a pool's line" {
    seven_and_one
    partition one PriorityTier=2 MaxCPUsPerNode=1
    partition two MaxCPUsPerNode=7
    partition three MaxCPUsPerNode=4
    cluster '[8]'
    lands_on '[1]' -p one
    lands_on '[7]' -p two -c7
    allocate -p three -c3
    allocate -p three
    declines -p three
    cancel_all
    run ! try_to_allocate -p three -c5
}

@test "a job that may have either of two QOS waits and starts under the one in which it fits" {
    slurm_is_at_least 24.11 || skip "a job has one QOS before 24.11"
    prepare_cluster '[8]'
    start_accounting
    register qos urgent priority=100
    register account a
    register user root account=a qos=normal,urgent defaultqos=normal
    conf PriorityType=priority/multifactor PriorityWeightQOS=1000
    pools 'name: special, cores: 1, qos: [urgent]'
    start_controller
    allocate -A a -c7
    blocker=$job
    submit -A a --qos=urgent,normal -c4
    stays_pending "$job"
    cancel "$blocker"
    runs_on "$job" '[4]'
    equal "$(field "$job" QOS)" normal
}

@test "a job whose preferred nodes are too small only beside a pool takes others" {
    node_conf Features=fast n1
    three_partitions
    pools 'name: special, cores: 1, partitions: [one], nodes: n1'
    cluster '[8 8]'
    submit -p two --prefer=fast -c8
    runs_on "$job" '[0 8]'
    cancel "$job"
    submit -p two --prefer=fast -c7
    runs_on "$job" '[7 0]'
}

@test "a job whose preferred nodes lie on two leaves keeps its span on others" {
    node_conf Features=fast n1 n3
    cluster '[8 0][8 8]'
    submit --prefer=fast -N2 --span=leaf
    runs_on "$job" '[0 0][1 1]'
}

@test "a reservation of cores keeps clear of a pool, unless it names the pool's partition" {
    seven_and_one
    cluster '[8]'
    reserve() { scontrol create reservation StartTime=now Duration=60 Users=daemon Nodes=n1 "$@"; }
    allocate -p two -c5
    run ! reserve CoreCnt=3
    reserve CoreCnt=2
    lands_on '[1]' -p one
    reserve CoreCnt=1 PartitionName=one
    declines -p one
}

@test "an outsider preempts no member, wherever else the member runs" {
    conf PreemptType=preempt/partition_prio PreemptMode=CANCEL
    partition one PriorityTier=1
    partition two PriorityTier=2
    partition high PriorityTier=3 Nodes=n1
    partition wide PriorityTier=3
    pools 'name: special, cores: 1, partitions: [one], confine: false'
    cluster '[8 8]'
    # On n2 it has cores beyond the pool, and so is in an outsider's way.
    allocate -p two -w n1 -c7
    allocate -p one -w n1,n2 -n5
    member=$job
    runs_on "$member" '[1 4]'
    submit -p high -c7
    runs_on "$job" '[7 0]'
    has_started "$member"
    cancel "$job"
    allocate -p two -w n1 -c7
    submit -p wide -w n1 -c7
    runs_on "$job" '[7 0]'
    has_started "$member"
}

@test "--ntasks-per-gpu alone makes a job a member of a pool for GPUs" {
    with_slurmd
    gpus 1 n1
    pools 'name: feed, cores: 2, gres: [gpu]'
    cluster '[8]'
    allocate -c6
    submit -n2 --ntasks-per-gpu=2
    runs_on "$job" '[2]'
    is_member "$job" feed
}

@test "backfill starts a job on an idle node rather than wait for one that is completing" {
    slurm_is_at_least 24.11 || skip "before 24.11 Slurm's own backfill waits for such a node"
    with_slurmd
    # shellcheck disable=SC2016 # The script expands it.
    printf '#!/bin/sh\n[ "$SLURMD_NODENAME" != n1 ] || exec sleep 100\n' >epilog
    chmod +x epilog
    conf "Epilog=$CLUSTER/epilog"
    only_scheduler backfill
    cluster '[8 8]'
    submit -w n1
    runs_on "$job" '[1 0]'
    scancel "$job"
    eventually job_is "$job" COMPLETING
    submit
    PATIENCE=30 runs_on "$job" '[0 1]'
}
