#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# How long a span holds, and what the schedulers do meanwhile.
# shellcheck disable=SC2154 # The harness sets job.

load harness

scattered='[8 8 0 0][8 8 0 0]'

# Prints the end of a job's wait, as its comment gives it, in seconds since the epoch.
wait_ends() {
    eventually comment_has "$1" ', until ' || return
    date -d "$(comment_of "$1" | sed 's/.*, until \([^;]*\);.*/\1/')" +%s
}

@test "a job takes the best there is when its wait ends, with Slurm's default intervals" {
    conf '#SchedulerParameters='
    cluster "$scattered"
    submit -N4 --exclusive --span=leaf@0:10
    PATIENCE=90 runs_on "$job" "$scattered"
    # Left alone, backfill would come by after 30 s and the main scheduler after 60.
    between 10 $(($(time_of "$job" StartTime) - $(time_of "$job" SubmitTime))) 25
}

@test "a job whose wait has ended still gets the lowest level there is" {
    cluster '([8 0][8 0])([8 0][0 0])([8 0][0 0])'
    submit -N2 --span=leaf@0:01
    runs_on "$job" '([1 0][1 0])([0 0][0 0])([0 0][0 0])'
}

@test "a job starts within its wait as soon as its span can be met" {
    cluster "$scattered"
    submit -N4 --exclusive --span=leaf@1:00:00
    stays_pending "$job"
    vacate n3 n4
    runs_on "$job" '[8 8 8 8][0 0 0 0]'
}

@test "a wait that is a bare number is in minutes" {
    cluster "$scattered"
    before=$EPOCHSECONDS
    submit -N4 --exclusive --span=leaf@10
    end=$(wait_ends "$job")
    between $((before + 600)) "$end" $((EPOCHSECONDS + 600))
}

@test "the wait counts from when the job could first have started" {
    cluster '[8 0 0 0][8 0 0 0]'
    submit -N4 --exclusive --span=leaf@0:03
    eventually clock_has_passed $((EPOCHSECONDS + 3))
    job_is "$job" PENDING
    freed=$EPOCHSECONDS
    vacate n2 n6
    runs_on "$job" "$scattered"
    at_least "$(time_of "$job" StartTime)" $((freed + 3))
}

@test "the wait does not run while the job is held" {
    cluster "$scattered"
    submit -N4 --exclusive --span=leaf@10 --hold
    eventually clock_has_passed $((EPOCHSECONDS + 2))
    released=$EPOCHSECONDS
    scontrol release "$job"
    at_least "$(wait_ends "$job")" $((released + 600))
}

@test "a wait goes on where it was after a restart and a reconfiguration" {
    with_slurmd
    cluster '[8 0][8 0]'
    submit -N2 --span=leaf@10
    end=$(wait_ends "$job")
    restart_controller
    stays_pending "$job"
    equal "$(wait_ends "$job")" "$end"
    reconfigure
    stays_pending "$job"
    equal "$(wait_ends "$job")" "$end"
    vacate n4
    runs_on "$job" '[0 0][1 1]'
}

planned_on() { equal "$(field "$1" SchedNodeList)" "$2"; }

@test "backfill plans a leaf for a waiting job, and a stream of small jobs does not starve it" {
    cluster "$scattered"
    for id in $(squeue -h -o %i --name=busy-n3,busy-n4); do
        scontrol update JobId="$id" TimeLimit=20
    done
    submit -N4 --exclusive --span=leaf
    wide=$job
    eventually planned_on "$wide" 'n[1-4]'
    between $((EPOCHSECONDS + 15 * 60)) "$(time_of "$wide" StartTime)" $((EPOCHSECONDS + 22 * 60))

    # Jobs that would outlast the plan get only the other leaf, however many come.
    small=()
    for _ in 1 2 3 4 5 6; do
        submit --exclusive --time=30
        small+=("$job")
    done
    for id in "${small[@]:0:4}"; do
        runs_on "$id" '[0 0 0 0][8 0 0 0]' '[0 0 0 0][0 8 0 0]'
        ((id > small[1])) || cancel "$id"
    done

    submit --exclusive --time=5
    runs_on "$job" '[8 0 0 0][0 0 0 0]' '[0 8 0 0][0 0 0 0]'
    cancel "$job"
    vacate n3 n4
    runs_on "$wide" '[8 8 8 8][0 0 0 0]'
}

@test "--test-only gives the time and the leaf that a span waits for" {
    cluster '[8 8 0 0][8 8 0]'
    run -0 sbatch --test-only -N4 --exclusive --span=leaf --wrap=true
    matches "$output" 'to start at ([^ ]+) .*on nodes n\[1-4\] '
    at_least "$(date -d "${BASH_REMATCH[1]}" +%s)" $((EPOCHSECONDS + 50 * 60))
}
