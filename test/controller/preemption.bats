#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Placement and spans never cost another job its nodes, and never stop a needed preemption.
# shellcheck disable=SC2154 # The harness sets job.

load harness

# preemptible MODE DRAWING: batch jobs that the partition "high" may preempt fill the busy nodes.
preemptible() {
    local node sharing=
    [[ $1 != *GANG ]] || sharing=OverSubscribe=FORCE:1
    with_slurmd
    conf PreemptType=preempt/partition_prio "PreemptMode=$1"
    partition all Default=YES "$sharing"
    partition high PriorityTier=2 "$sharing"
    cluster "${2//0/8}"
    read_drawing "$2"
    victims=()
    for node in "${!node_free[@]}"; do
        ((node_free[node] > 0)) || {
            submit -J "busy-n$node" -w "n$node" -c8
            victims[node]=$job
        }
    done
    for node in "${!victims[@]}"; do eventually has_started "${victims[node]}"; done
}

# Prints the drawing with a 1 for each node whose job no longer runs.
preempted() {
    squeue -h -t all -p all -o '%j %T' | awk '$2 != "RUNNING" { print substr($1, 6), 1 }' | redraw
}

preempted_are() { equal "$(preempted)" "$@"; }

whole=(-p high --ntasks-per-node=8)

a_span_waits() {
    preemptible "$1" '[8 0][8 0]'
    lands_on '[8 0][8 0]' "${whole[@]}" -N2
    submit "${whole[@]}" -N2 --span=leaf
    stays_pending "$job"
    preempted_are '[0 0][0 0]'
    vacate n4
    runs_on "$job" '[0 0][8 8]'
    job_is "${victims[2]}" RUNNING
}

@test "a span waits rather than cancel a job" { a_span_waits CANCEL; }
@test "a span waits rather than requeue a job" { a_span_waits REQUEUE; }
@test "a span waits rather than suspend a job" { a_span_waits SUSPEND,GANG; }

a_span_preempts() {
    preemptible "$1" '[0 0][8 0][0 0]'
    submit "${whole[@]}" -N2 --span=leaf -x n1,n5
    runs_on "$job" '[0 0][8 8][0 0]'
    eventually preempted_are '[0 0][0 1][0 0]'
}

@test "a job that must cancel another does so within its span" { a_span_preempts CANCEL; }
@test "a job that must requeue another does so within its span" { a_span_preempts REQUEUE; }
@test "a job that must suspend another does so within its span" { a_span_preempts SUSPEND,GANG; }

@test "a job whose wait ends takes idle nodes and preempts nothing" {
    preemptible CANCEL '[8 0][8 0]'
    submit "${whole[@]}" -N2 --span=leaf@0:02
    runs_on "$job" '[8 0][8 0]'
    preempted_are '[0 0][0 0]'
}

@test "a job with no span preempts no more jobs than it needs" {
    preemptible CANCEL '[0 0][0 0]'
    submit "${whole[@]}" -N2
    eventually has_started "$job"
    preempted_are "$(drawing_of "$job" | tr 8 1)"
}

@test "a job that Slurm cannot lay out on the best nodes preempts nobody while others are free" {
    conf PreemptType=preempt/partition_prio PreemptMode=CANCEL
    partition high PriorityTier=2
    threads_per_core 2
    # n7 has the memory for 7 CPUs, but not for the 4 cores that hold them.
    node_conf RealMemory=7500 n7
    cluster '([8 8])([8 0][8 0][8 0])'
    allocate -p high -N3 --ntasks-per-node=7 --mem-per-cpu=1000
    equal "$(squeue -h -t all -p all -o %T | uniq)" CONFIGURING
}
