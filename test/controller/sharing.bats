#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# An exclusive job has its own way of sharing nodes whenever it does not run.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "an exclusive job beside a pool is exclusive while it waits, and again once requeued" {
    with_slurmd
    seven_and_one
    cluster '[8]'
    submit -p two
    blocker=$job
    submit -p two --exclusive --requeue
    stays_pending "$job"
    waits_as "$job" exclusive
    cancel "$blocker"
    runs_on "$job" '[7]'
    scontrol requeuehold "$job"
    eventually waits_as "$job" exclusive
    lands_on '[7]' -p two -c7
    lacks "$(controller_log)" underflow
}

@test "a job that a rule made exclusive is a shared one again once requeued" {
    with_slurmd
    partition whole
    policy exclusive: '  - {partitions: [whole]}'
    cluster '[8]'
    submit -p whole --requeue
    runs_on "$job" '[8]'
    scontrol requeuehold "$job"
    eventually waits_as "$job" shared
    scontrol update JobId="$job" Partition=all StartTime=now+2
    scontrol release "$job"
    runs_on "$job" '[1]'
}

@test "each task of an exclusive array gets a node less its pool, and the rest waits as exclusive" {
    seven_and_one
    cluster '[8 8]'
    allocate -p one -N2
    submit -p two --exclusive --array=1-3
    eventually holds two '[7 7]'
    stays_pending "${job}_3"
    waits_as "${job}_3" exclusive
}

@test "an exclusive job that is moved to nodes with a running member starts beside it" {
    three_partitions
    partition one PriorityTier=2 Nodes=n1
    partition two Nodes=n1
    partition three Nodes=n2
    pools 'name: special, cores: 1, partitions: [one]'
    only_scheduler main
    cluster '[8 0]'
    allocate -p one
    submit -p three --exclusive
    stays_pending "$job"
    scontrol update JobId="$job" Partition=two
    runs_on "$job" '[7 0]'
}

@test "beside running members, an exclusive job still keeps to its constraint and off reserved nodes" {
    seven_and_one
    node_conf Features=a n1 n2
    node_conf Features=b n3 n4
    node_conf Features=c n5
    cluster '[8 8 8][8 8]'
    allocate -p one -N5
    scontrol create reservation ReservationName=r StartTime=now Duration=60 Users=daemon Nodes=n1 Flags=IGNORE_JOBS
    lands_on '[0 7 0][0 0]' -p two --exclusive -C a
    declines -p two --exclusive -C a -N2
    lands_on '[0 0 7][7 0]' -p two --exclusive -C '[a|b]' -N2
    lands_on '[0 0 0][7 0]' -p two --exclusive -C b -x n3
    scontrol update NodeName=n5 State=DRAIN Reason=test
    lands_on '[0 7 7][7 0]' -p two --exclusive -N3-5
}

@test "a federation hands an exclusive job on as one" {
    seven_and_one
    prepare_cluster '[8 8]'
    start_accounting
    conf '#AccountingStorageEnforce='
    write_site
    register cluster other
    mkdir -p other/state
    # The ports of the two nodes are free, since no slurmd runs.
    sed -E "s/^ClusterName=.*/ClusterName=other/; s/^SlurmctldPort=.*/SlurmctldPort=${ports[2]}/
        s#$CLUSTER/(state|slurmctld.pid)#$CLUSTER/other/\1#; /^(PluginDir|JobSubmitPlugins)=/d" \
        slurm.conf >other/slurm.conf
    cp topology.conf other/
    keep other env SLURM_CONF="$CLUSTER/other/slurm.conf" slurmctld -D
    start_controller
    eventually grep 'Running as primary controller' other.log
    register federation both clusters=test,other
    eventually sh -c 'scontrol show federation | grep "Sibling: *other.*PersistConnSend/Recv:Yes/Yes Synced:Yes"'
    scontrol update PartitionName=two State=DOWN
    submit -p two --exclusive --hold
    scontrol release "$job"
    eventually sh -c "SLURM_CONF=other/slurm.conf scontrol --local -d show job $job | grep CPU_IDs=0-7"
}

suspending() {
    with_slurmd
    conf PreemptType=preempt/partition_prio PreemptMode=SUSPEND,GANG SelectTypeParameters=CR_Core '#DefMemPerCPU='
    partition low PriorityTier=1 OverSubscribe=FORCE:1
    partition high PriorityTier=2 OverSubscribe=FORCE:1
}

@test "a job with whole nodes can be suspended, and can suspend" {
    suspending
    cluster '[8]'
    submit -p low --whole-nodes
    low=$job
    runs_on "$low" '[8]'
    for options in -c2 --whole-nodes; do
        submit -p high "$options"
        eventually job_is "$low" SUSPENDED
        cancel "$job"
        eventually job_is "$low" RUNNING
    done
}

@test "beside a pool too, a job with whole nodes can be suspended, and the member runs on" {
    suspending
    partition one PriorityTier=1 OverSubscribe=FORCE:1
    pools 'name: special, cores: 1, partitions: [one]'
    cluster '[8]'
    submit -p low --whole-nodes
    low=$job
    runs_on "$low" '[7]'
    submit -p one
    member=$job
    runs_on "$member" '[1]'
    submit -p high -c2
    eventually job_is "$low" SUSPENDED
    job_is "$member" RUNNING
}

@test "under gang scheduling, no job of the same tier joins one that a rule gave whole nodes" {
    suspending
    partition other PriorityTier=1
    policy exclusive: '  - {partitions: [low]}' 'pools:' '  - {name: special, cores: 1, on_request: true}'
    cluster '[8]'
    allocate -p low
    declines -p other
    lands_on '[1]' -p other --core-pool=special
}

@test "where Slurm forces jobs to share cores, no outsider joins whole nodes, in either order" {
    conf SelectTypeParameters=CR_Core '#DefMemPerCPU='
    three_partitions
    partition two OverSubscribe=FORCE:2
    pools 'name: special, cores: 1, partitions: [one], nodes: n1, confine: false'
    cluster '[8 8]'
    allocate -p two -w n1 --whole-nodes
    allocate -p two -w n2 --whole-nodes
    declines -p two
    lands_on '[1 0]' -p one
    declines -p one -c2
    submit -p two
    stays_pending "$job"
    cancel_all
    allocate -p two -N2
    declines -p two --whole-nodes
}

@test "no outsider gets the cores that a job beside a pool has specialised" {
    conf AllowSpecResourcesUsage=YES
    seven_and_one
    cluster '[8]'
    allocate -p two --core-spec=2
    declines -p two
    lands_on '[1]' -p one
    submit -p two
    stays_pending "$job"
}

@test "a small job that an operator has made unshared keeps outsiders off its node, but no member" {
    seven_and_one
    cluster '[8]'
    submit -p two --hold
    scontrol update JobId="$job" OverSubscribe=NO
    scontrol release "$job"
    runs_on "$job" '[1]'
    declines -p two
    lands_on '[1]' -p one
}

@test "whole nodes beside a pool leave --exclusive=user in force" {
    seven_and_one
    cluster '[8]'
    allocate -p two --whole-nodes --exclusive=user
    runs_on "$job" '[7]'
    lands_on '[1]' -p one
    submit -p one --uid=daemon --gid=daemon --chdir=/
    stays_pending "$job"
}
