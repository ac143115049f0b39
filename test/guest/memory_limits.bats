#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What a kill ends on cgroup v2, whose limit it was for, and which run of the job hears of it.
# shellcheck disable=SC2016,SC2154 # Jobs expand their own variables; the harness sets the variables.

load guest
load memory

# Filling a limit with file cache, or the whole guest, takes minutes on a busy host.
export PATIENCE=900

setup_file() {
    guest_site
    cgroup_conf ConstrainSwapSpace=yes
    conf "SlurmdLogFile=$CLUSTER/slurmd-%n.log"
    guest_cluster 2
    write_hog
}

go='echo ready; until [ -e $SLURM_JOB_ID.go ]; do sleep 0.3; done'
fill='dd if=/dev/zero of=big bs=4M count=30 oflag=dsync status=none; rm big'

has_printed() { grep -qs "$1" "$job.out"; }
hits() { scontrol show job "$job" | grep -o 'hit=[a-z]*' | xargs; }

@test "nothing runs after the kill, in the script or in a step" {
    batch './hog 200 60; echo went on' --mem=50M --on-oom=job
    equal "$state|$out" 'OUT_OF_MEMORY|'
    batch 'srun sh -c "./hog 200 60; echo went on"; echo last' --mem=50M --on-oom=step
    equal "$state|$out|$(grep -c 'out of memory on' <<<"$err")" 'COMPLETED|last|1'
}

# bats test_tags=slow
@test "nothing runs after the kill in any of 100 jobs" {
    submit --array=1-100%3 --mem=30M --on-oom=job -o /dev/null --wrap './hog 200 60; echo >marker.$SLURM_JOB_ID'
    PATIENCE=3000 eventually queue_is_empty
    equal "$(find . -name 'marker.*')" ''
    equal "$(squeue -h -r -t all -j "$job" -o %T | sort -u)" OUT_OF_MEMORY
}

@test "the kernel ends the step by itself if the watcher has died" {
    start "$go; ./hog 200 60; echo went on" -w n1 --mem=50M --on-oom=job
    eventually has_printed ready
    kill -KILL "$(pgrep -f "espalier-watch n1 $job\$")"
    touch "$job.go"
    finish
    equal "$out" ready
}

@test "a step's peak of file cache does not make the job's limit the step's" {
    batch "srun --overlap --mem=100M sh -c '$fill; touch filled; until [ -e held ]; do sleep 0.3; done; ./hog 90 0' &
        until [ -e filled ]; do sleep 0.3; done
        dd if=/dev/zero of=/dev/shm/held bs=1M count=70 status=none; touch held; wait; rm /dev/shm/held
        srun --mem=40M ./hog 200 0; exit 0" --mem=130M
    matches "$(hits)" '^(hit=job )+hit=step'
}

# leave_node MEGABYTES: takes the rest of the guest's memory away, as huge pages.
leave_node() {
    echo 3 >/proc/sys/vm/drop_caches
    awk -v left="$1" '/^MemAvailable:/ { print int(($2 / 1024 - left) / 2) }' /proc/meminfo >/proc/sys/vm/nr_hugepages
}

# exhaust_node OPTION...: a job whose peak has been at its limit, or near, runs the guest out of memory.
exhaust_node() {
    start "$go; echo 1000 >/proc/self/oom_score_adj; ./hog 1000 60" -w n1 --on-oom=job "$@"
    eventually has_printed ready
    leave_node 150
    touch "$job.go"
    finish
    echo 0 >/proc/sys/vm/nr_hugepages
}

# bats test_tags=slow
@test "a node that runs short is named as the cause, unless the job has all of it" {
    go="dd if=/dev/zero of=big bs=4M count=110 oflag=dsync status=none; rm big; $go" exhaust_node --mem=400M
    equal "$(hits)" hit=node
    contains "$err" 'the node ran short, not the job'
    exhaust_node --mem=0
    equal "$(hits)" hit=node
    contains "$err" 'ask for more nodes'
}

wakes() { awk '/^voluntary_ctxt_switches/ { print $2 }' "/proc/$watcher/status"; }
reclaims() { awk '$1 == "max" { print $2 }' "$(find /sys/fs/cgroup -name "job_$job")/memory.events"; }
has_reclaimed() { (($(reclaims) > $1)); }

@test "the watcher sleeps while the kernel reclaims file cache" {
    dd if=/dev/zero of=large bs=4M count=30 oflag=direct status=none
    start 'while :; do cat large; done >/dev/null' -w n1 --mem=60M
    eventually has_reclaimed 100
    watcher=$(pgrep -f "espalier-watch n1 $job\$")
    before=$(wakes) began=$SECONDS count=$(reclaims)
    sleep 6
    eventually has_reclaimed $((count + 100))
    between 0 "$(($(wakes) - before))" "$((SECONDS - began))"
}

@test "the run on a lost node does not end the job's next run" {
    start "[ -z \$SLURM_RESTART_COUNT ] || { echo again; exec sleep 600; }; $go; ./hog 200 60" \
        --requeue --open-mode=append --mem=50M --on-oom=job
    eventually has_printed ready
    lost=$(field "$job" BatchHost)
    slurmd=$(pgrep -f "^[^ ]*slurmd .*-N *$lost")
    kill -STOP "$slurmd"
    scontrol update "NodeName=$lost" State=DOWN Reason=lost
    eventually scontrol update "JobId=$job" StartTime=now
    eventually has_printed again
    touch "$job.go"
    eventually grep -q 'the job has gone on without this run' "slurmd-$lost.log"
    equal "$(field "$job" JobState) $(hits)" 'RUNNING '
    lacks "$(<"$job.err")" espalier
    kill -CONT "$slurmd"
    scontrol update "NodeName=$lost" State=RESUME || true
}
