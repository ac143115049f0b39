#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A job's priority is its own, though a pool's member lends it for a moment.
# shellcheck disable=SC2154 # The harness sets job.

load harness

priority_is() { equal "$(field "$1" Priority)" "$2"; }

running_job() { squeue -h -t CF,R -o %i | grep .; }

@test "a job in a pool's partition and another keeps its place in the other, behind a deep queue" {
    seven_and_one
    scheduler_parameters bf_max_job_test=2
    cluster '[8]'
    allocate -p two -c7
    for _ in 1 2 3; do submit -p two -c7; done
    submit -p one,two -c7
    both=$job
    for _ in 1 2; do submit -p two -c7; done
    stays_pending "$job"
    for _ in 1 2 3 4; do
        cancel "$(running_job)"
        eventually running_job
    done
    equal "$(running_job)" "$both"
}

@test "no priority of a member outlives its wait, a requeue or a restart, nor passes to later jobs" {
    with_slurmd
    seven_and_one
    cluster '[8]'
    submit -p two -c7
    submit -p one
    member=$job
    submit -p one,two --requeue
    both=$job
    own=$(($(field "$member" Priority) - 1))
    stays_pending "$both"
    eventually priority_is "$both" "$own"
    cancel "$member"
    runs_on "$both" '[1]'
    priority_is "$both" "$own"
    scontrol requeue "$both"
    eventually job_is "$both" PENDING
    scontrol update JobId="$both" Nice=10
    restart_controller
    # From 24.11 a requeued job gets a new priority, just below the others.
    between $((own - 11)) "$(field "$both" Priority)" $((own - 10))
    submit -p two
    between $((own - 20)) "$(field "$job" Priority)" "$own"
}

# three_members [LINE...]: one runs, and $first and $second wait.
three_members() {
    seven_and_one
    conf "$@"
    cluster '[8]'
    allocate -p one
    running=$job
    submit -p one
    first=$job
    submit -p one
    second=$job
    stays_pending "$second"
}

@test "scontrol top moves a waiting member ahead" {
    three_members
    scontrol top "$second"
    stays_pending "$second"
    cancel "$running"
    runs_on "$second" '[1]'
    job_is "$first" PENDING
}

@test "Nice moves a waiting member back" {
    three_members
    scontrol update JobId="$first" Nice=100
    stays_pending "$first"
    cancel "$running"
    runs_on "$second" '[1]'
    job_is "$first" PENDING
}

@test "a waiting member whose priority truly falls to 1 keeps that" {
    conf PriorityWeightPartition=1000
    three_members PriorityType=priority/multifactor
    scontrol update JobId="$first" Nice=10000
    stays_pending "$first"
    priority_is "$first" 1
    eventually priority_is "$second" 1000
}

@test "a priority that an operator gives a waiting member stands, even 1" {
    three_members
    scontrol update JobId="$first" Priority=1
    stays_pending "$first"
    priority_is "$first" 1
    cancel "$running"
    runs_on "$second" '[1]'
}

@test "jobs that the first release left in the queue get their priority and exclusiveness back" {
    with_slurmd
    seven_and_one
    use_stock
    cluster '[8]'
    forging ESPALIER_JOB 'v1 priority=5000' submit -p one --begin=now+1hour
    member=$job
    scontrol update JobId="$member" Priority=1
    forging ESPALIER_JOB 'v1 exclusive=1' submit -p two --begin=now+1hour
    exclusive=$job
    forging ESPALIER_JOB 'v1 whole=' submit -p two --begin=now+1hour
    whole=$job
    use_espalier
    restart_controller
    priority_is "$member" 5000
    waits_as "$exclusive" exclusive
    waits_as "$whole" exclusive
    scontrol update JobId="$member,$exclusive" StartTime=now
    runs_on "$member" '[1]'
    runs_on "$exclusive" '[7]'
}
