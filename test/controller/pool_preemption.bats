#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A job preempts only on its own side of a pool's line.
# shellcheck disable=SC2154 # The harness sets job.

load harness

# preempting MODE: high preempts two, and urgent preempts one; one and urgent share a pool of 2.
preempting() {
    local sharing=
    [[ $1 != *GANG ]] || sharing=OverSubscribe=FORCE:1
    with_slurmd
    conf PreemptType=preempt/partition_prio "PreemptMode=$1"
    partition two PriorityTier=1 "$sharing"
    partition one PriorityTier=2 "$sharing"
    partition high PriorityTier=3 "$sharing"
    partition urgent PriorityTier=4 "$sharing"
    pools 'name: special, cores: 2, partitions: [one, urgent]'
    cluster '[8]'
}

has_stopped() { lacks "$(field "$1" JobState)" RUNNING; }

each_side_preempts_its_own() {
    preempting "$1"
    submit -p two -c6 --mem="$2"
    outsider=$job
    runs_on "$outsider" '[6]'
    submit -p one -c2 --mem="$3"
    member=$job
    runs_on "$member" '[2]'
    submit -p one
    stays_pending "$job"
    job_is "$outsider" RUNNING
    cancel "$job"

    submit -p high -c6 --mem="$2"
    high=$job
    runs_on "$high" '[6]'
    eventually has_stopped "$outsider"
    submit -p high
    stays_pending "$job"
    job_is "$member" RUNNING
    cancel "$job"

    submit -p urgent -c2 --mem="$3"
    runs_on "$job" '[2]'
    eventually has_stopped "$member"
    job_is "$high" RUNNING
    apart one,urgent
}

@test "a job preempts on a node where both sides run in a partition that oversubscribes" {
    conf PreemptType=preempt/partition_prio PreemptMode=CANCEL
    partition low OverSubscribe=FORCE:2
    partition high PriorityTier=2
    pools 'name: special, cores: 1, on_request: true'
    cluster '[8]'
    allocate -p low --core-pool=special
    member=$job
    allocate -p low -c4
    submit -p high -c7
    runs_on "$job" '[7]'
    has_started "$member"
}

@test "a job cancels only jobs of its own side" { each_side_preempts_its_own CANCEL 6000 2000; }
@test "a job suspends only jobs of its own side" { each_side_preempts_its_own SUSPEND,GANG 3000 1000; }

@test "a job that needs memory or a whole node requeues only jobs of its own side" {
    preempting REQUEUE
    submit -p one --mem=2000
    member=$job
    submit -p two --mem=5000
    outsider=$job
    eventually holds one,two '[2]'
    submit -p urgent --mem=1000
    runs_on "$job" '[1]'
    has_stopped "$member"
    job_is "$outsider" RUNNING
    cancel "$member" "$job"

    submit -p one --mem=2000
    member=$job
    runs_on "$member" '[1]'
    submit -p high --whole-nodes
    runs_on "$job" '[6]'
    has_memory "$job" '[6000]'
    has_stopped "$outsider"
    job_is "$member" RUNNING
}
