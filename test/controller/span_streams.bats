#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A span delays its job by its wait at most, whatever is submitted after it.
# shellcheck disable=SC2154 # The harness sets job.

load harness

# Two leaves have one node each that is busy for long. Short jobs keep coming for the other two, and
# end early, in turns, so those are free together only if Slurm holds them for the waiting job.
# Sets turns to how many short jobs had ended when the job could first have started.
stream() {
    scheduler_parameters bf_resolution=1
    cluster '[8 8][8 8]'
    allocate -w n1,n3 --exclusive -t "$1"
    for _ in 1 2; do allocate --exclusive -t10; done
    submit -N2 --exclusive -t5 "${@:2}"
    waiting=$job
    for _ in {1..8}; do submit --exclusive -t10; done
    for ((turns = 0; turns < 8; turns++)); do
        stays_pending "$waiting" || return 0
        [[ $(comment_of "$waiting") != *', until '* ]] || return 0
        cancel "$(squeue -h -t CF,R --sort=i -o %i | sed -n 2p)"
    done
    fail "the job has starved"
}

@test "behind a stream of short jobs, a span's wait begins when stock Slurm would start the job" {
    use_stock
    stream 600
    stock_turns=$turns
    stop_daemons
    use_espalier
    stream 600 --span=leaf@0:03
    equal "$turns" "$stock_turns"
    end=$(date -d "$(comment_of "$waiting" | sed -n 's/.*, until \([^;]*\);.*/\1/p')" +%s)
    runs_on "$waiting" '[0 8][0 8]'
    at_least "$(time_of "$waiting" StartTime)" "$end"
    equal "$(squeue -h -t PD -o %i | wc -l)" 8
}

# By the time limits a leaf is free 10 minutes after the two nodes are, within the wait. But the
# short jobs end early, and the long one does not.
@test "time limits that promise the span within the wait do not make a job wait longer" {
    stream 20 --span=leaf@10:05
    equal "$turns" 2
}
