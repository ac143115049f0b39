#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Pools hold while jobs, the policy and the controller change.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a job that is moved to another partition changes sides" {
    seven_and_one
    cluster '[8]'
    allocate -p two -c7
    outsider=$job
    submit -p two
    stays_pending "$job"
    eventually scontrol update JobId="$job" Partition=one
    runs_on "$job" '[1]'
    is_member "$job" special
    cancel "$outsider"
    submit -p one --mincpus=1
    stays_pending "$job"
    eventually scontrol update JobId="$job" Partition=two
    runs_on "$job" '[1]'
    is_outsider "$job"
    lands_on '[6]' -p two -c6
}

# Slurm or Espalier may turn such an update away; what counts is that the job stays on its side.
@test "no update of a job's shape or sharing takes it across a pool's line" {
    seven_and_one
    conf AllowSpecResourcesUsage=yes
    cluster '[8 8]'
    scontrol update NodeName=n2 State=DRAIN Reason=test
    for change in two:MinCPUsNode=8 two:NumCPUs=8 two:MinMemoryNode=7500 one:CPUsPerTask=2 one:MinMemoryNode=1500; do
        submit -p "${change%:*}" --hold
        scontrol update JobId="$job" "${change#*:}" || continue
        scontrol release "$job"
    done
    # Backfill counts no pass while every job is held.
    submit -p two -w n2
    stays_pending "$job"
    equal "$(holdings | awk '$4 > 1 || NF > 5')" ''
    cancel_all

    for change in OverSubscribe=NO MinMemoryNode=0 CoreSpec=0; do
        submit -p two --hold
        scontrol update JobId="$job" "$change"
        scontrol release "$job"
        runs_on "$job" '[+ 0]'
        lands_on '[1 0]' -p one --mem=1000
        cancel_all
    done
}

@test "a job that shrinks or is requeued gives back its part of the pool" {
    three_partitions
    with_slurmd
    pools 'name: special, cores: 2, partitions: [one]'
    cluster '[8 8]'
    submit -p one -N2 --mem=2000 --no-kill
    runs_on "$job" '[1 1]'
    member=$job
    scontrol update JobId="$member" NodeList=n1
    eventually try_to_allocate -p one -w n2 --mem=2000
    declines -p one
    scancel -p one
    eventually queue_is_empty

    submit -p one -N2 --mem=2000
    runs_on "$job" '[1 1]'
    member=$job
    scontrol requeuehold "$member"
    eventually job_is "$member" PENDING
    lands_on '[2 2]' -p one -n4 --mem=2000
    submit -p two -N2 --whole-nodes
    runs_on "$job" '[6 6]'
    scontrol update JobId="$member" StartTime=now
    scontrol release "$member"
    runs_on "$member" '[1 1]'
    is_member "$member" special
}

@test "a requeued exclusive job again leaves the pool alone" {
    seven_and_one
    with_slurmd
    cluster '[8]'
    submit -p two --exclusive --mem=0
    runs_on "$job" '[7]'
    outsider=$job
    allocate -p one --mem=1000
    scontrol requeuehold "$outsider"
    eventually job_is "$outsider" PENDING
    # slurmd refuses a launch within a second of the kill before it.
    eventually clock_has_passed $((EPOCHSECONDS + 1))
    scontrol update JobId="$outsider" StartTime=now
    scontrol release "$outsider"
    runs_on "$outsider" '[7]'
    has_memory "$outsider" '[7000]'
}

@test "both sides keep their shares over a reconfiguration and a restart" {
    three_partitions
    with_slurmd
    pools 'name: special, cores: 2, partitions: [one]'
    cluster '[8 8]'
    submit -p two -w n1 --whole-nodes
    runs_on "$job" '[6 0]'
    submit -p two -w n2 --mem=5000
    runs_on "$job" '[0 1]'
    submit -p one -N2 --mem=1500
    runs_on "$job" '[1 1]'
    before=$(holdings)
    for reload in reconfigure restart_controller; do
        "$reload"
        equal "$(holdings)" "$before"
        declines -p one --mem=501
        declines -p two --mem=1001
        declines -p two -c6
        lands_on '[1 1]' -p one -N2 --mem=500
        lands_on '[0 5]' -p two -c5 --mem=1000
    done
}

@test "a pool that is added to a full cluster fills as jobs end, and can be removed again" {
    three_partitions
    with_slurmd
    cluster '[8 8]'
    for node in 1 2; do
        submit -p two -w "n$node" -c8 --mem=8000
        eventually has_started "$job"
        old[node]=$job
    done
    submit -p two --array=1-20
    submit -p one --array=1-4
    seven_and_one
    reconfigure
    submit -p one
    stays_pending "$job"
    holds two '[8 8]'
    cancel "${old[1]}"
    eventually holds one '[1 0]'
    eventually holds two '[7 8]'
    job_is "${old[2]}" RUNNING

    running=$(holdings | grep ' one ')
    policy
    reconfigure
    cancel "${old[2]}"
    eventually holds one '[1 4]'
    eventually holds two '[7 4]'
    contains "$(holdings)" "$running"
}

@test "a queued job that a new pool leaves no node waits with that reason, and blocks nobody" {
    three_partitions
    with_slurmd
    cluster '[8]'
    allocate -p two
    blocker=$job
    submit -p two --ntasks-per-node=8
    stranded=$job
    seven_and_one
    reconfigure
    cancel "$blocker"
    submit -p two -c7 -t 6000
    runs_on "$job" '[7]'
    cancel "$job"
    stays_pending "$stranded"
    mentions "$(comment_of "$stranded")" special 8 7

    policy
    reconfigure
    runs_on "$stranded" '[8]'
}

@test "a pool that cannot be leaves the one before it in force" {
    seven_and_one
    with_slurmd
    cluster '[8]'
    pools 'name: special, cores: 8, partitions: [one]'
    for reload in reconfigure restart_controller; do
        "$reload"
        eventually logged error espalier.yaml:2:
        lands_on '[7]' -p two --exclusive
        lands_on '[1]' -p one --exclusive
    done
}

@test "pools hold inside and beside advance reservations" {
    seven_and_one
    cluster '[8 8]'
    scontrol create reservation ReservationName=course Nodes=n1 Users=root StartTime=now Duration=600
    allocate -p two --reservation=course --exclusive
    runs_on "$job" '[7 0]'
    lands_on '[1 0]' -p one --reservation=course
    allocate -p one
    runs_on "$job" '[0 1]'
    run ! try_to_allocate -p one
    member=$job
    cancel_all

    # Slurm reserves the cores that the member does not hold.
    allocate -p one
    member=$job
    scontrol create reservation ReservationName=cores Nodes=n2 CoreCnt=3 Users=root StartTime=now Duration=600
    cancel "$member"
    allocate -p two --reservation=cores -c3
    allocate -p two -c4
    run ! try_to_allocate -p two
    lands_on '[0 1]' -p one
}

@test "an exclusive job in several partitions is tested and started" {
    seven_and_one
    cluster '[8 8]'
    for partitions in two,three one,two; do
        sbatch --test-only -p "$partitions" --exclusive --wrap=true
        sbatch --test-only -p "$partitions" --whole-nodes --wrap=true
    done
    lands_on '[7 7]' -N2 -p two,three --exclusive
}

@test "a job stays exclusive when it is moved away from a pool and has to wait" {
    three_partitions
    partition two Nodes=n1
    partition three Nodes=n2
    pools 'name: special, cores: 1, partitions: [one], nodes: n1'
    cluster '[8 8]'
    allocate -p two
    allocate -p three
    sharer=$job
    submit -p two --exclusive
    stays_pending "$job"
    scontrol update JobId="$job" Partition=three
    stays_pending "$job"
    stays_pending "$job"
    cancel "$sharer"
    runs_on "$job" '[0 8]'
}
