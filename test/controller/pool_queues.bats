#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A pool's partition and the others get their shares in any order, and neither waits for the other.
# shellcheck disable=SC2154 # The harness sets job.

load harness

# flood PARTITION OPTION...: more one-CPU jobs than can run. $job is the last, and waits.
flood() {
    submit -p "$1" --array=1-16 "${@:2}"
    submit -p "$1" "${@:2}"
}

either_order() {
    seven_and_one
    only_scheduler "$1"
    cluster '[8][8]'
    flood two
    flood three
    eventually holds two,three '[7][7]'
    stays_pending "$job"
    flood one
    eventually holds one '[1][1]'
    holds two,three '[7][7]'
    cancel_all

    flood one
    eventually holds one '[1][1]'
    stays_pending "$job"
    flood two
    flood three
    eventually holds two,three '[7][7]'
    holds one '[1][1]'
}

@test "the main scheduler gives each side its share, whichever submits first" { either_order main; }
@test "backfill gives each side its share, whichever submits first" { either_order backfill; }

@test "members start at once on a full cluster with a queue, and take no more when cores are idle" {
    seven_and_one
    cluster '[8 8][8 8]'
    submit -p two -N4 --ntasks-per-node=4
    submit -p three -N4 --ntasks-per-node=3
    three=$job
    runs_on "$three" '[3 3][3 3]'
    submit -p two -N4 --exclusive
    stays_pending "$job"
    for _ in 1 2 3 4; do submit -p one; done
    eventually holds one '[1 1][1 1]'
    is_member "$job" special
    is_outsider "$three"

    cancel "$three"
    flood one
    stays_pending "$job"
    holds one '[1 1][1 1]'
    holds two,three '[4 4][4 4]'
}

# Under backfill, a long job passes a waiting one only if that holds no node back.
neither_waits_for_the_other() {
    cluster '[8 8]'
    submit -p one -N2 -t 10
    runs_on "$job" '[1 1]'
    submit -p one -N2 -t 600
    stays_pending "$job"
    submit -p two -N2 --ntasks-per-node=7 -t 600
    runs_on "$job" '[7 7]'

    submit -p two -N2 --ntasks-per-node=7 -t 600
    stays_pending "$job"
    scancel -p one
    submit -p one -N2 -t 6000
    runs_on "$job" '[1 1]'
}

@test "under backfill, waiting jobs of one side do not hold back long jobs of the other" {
    seven_and_one
    only_scheduler backfill
    neither_waits_for_the_other
}

@test "under multifactor priorities too, neither side waits for the other" {
    seven_and_one
    conf PriorityType=priority/multifactor PriorityWeightJobSize=1000 PriorityWeightAge=1000
    neither_waits_for_the_other
}

@test "backfill plans a waiting job for when its own side has room" {
    seven_and_one
    cluster '[8]'
    allocate -p one -t 5
    allocate -p two -c4 -t 30
    first=$job
    submit -p two -c7 -t 30
    stays_pending "$job"
    eventually time_of "$job" StartTime
    between 0 $(($(time_of "$job" StartTime) - $(time_of "$first" EndTime))) 120
    submit -p two -c3 -t 600
    stays_pending "$job"
    submit -p two -c3 -t 5
    runs_on "$job" '[3]'
}

# With no weights, as by default in Slurm 24.11, every job has priority 1, which is below
# bf_min_prio_reserve=2. Either a waiting job is still planned for, or the log says what to set.
@test "the scheduler settings do not silently starve large jobs where all priorities are equal" {
    seven_and_one
    conf PriorityType=priority/multifactor
    cluster '[8]'
    allocate -p two -c4 -t 30
    submit -p two -c7 -t 30
    submit -p two -c3 -t 600
    stays_pending "$job" || logged espalier: Priority
}

# advice: the settings that the log asks for.
advice() { controller_log | grep espalier | grep -oE 'PriorityTier=|bf_min_prio_reserve=2' | sort -fu | xargs; }

# advised TIER PARAMETER ADVICE: leaves a waiting member in $job.
advised() {
    stop_daemons
    default_site
    conf PriorityType=priority/basic
    partition one "PriorityTier=$1"
    scheduler_parameters "$2"
    pools 'name: special, cores: 1, partitions: [one]'
    cluster '[8]'
    allocate -p one
    submit -p one
    stays_pending "$job"
    equal "$(advice)" "$3"
}

@test "the log names exactly the scheduler settings that are missing" {
    advised 1 bf_continue 'bf_min_prio_reserve=2 PriorityTier='
    at_least "$(field "$job" Priority)" 2
    advised 2 bf_continue bf_min_prio_reserve=2
    advised 1 bf_min_prio_reserve=2 PriorityTier=
    advised 2 bf_min_prio_reserve=2 ''
    submit -p all -c7 -t 600
    runs_on "$job" '[7]'
}

@test "a member can be held and released, and then delays no other job" {
    seven_and_one
    cluster '[8]'
    submit -p one --hold
    held=$job
    equal "$(field "$held" Priority)" 0
    allocate -p one
    scontrol release "$held"
    stays_pending "$held"
    submit -p two -c7
    runs_on "$job" '[7]'

    scontrol update JobId="$held" Partition=two
    stays_pending "$held"
    at_least "$(field "$held" Priority)" 2
}
