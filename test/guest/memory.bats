#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The memory watch on cgroup v2. test/mini-cluster has more cases, on the host's own version.
# shellcheck disable=SC2016,SC2154 # Jobs expand their own variables; the harness sets the variables.

load guest
load memory

setup_file() {
    guest_site
    cgroup_conf ConstrainSwapSpace=yes
    guest_cluster 2
    write_hog
}

@test "a kill on one node ends the job on both, also if the script exits at once" {
    batch 'srun sh -c "[ \$SLURM_PROCID = 0 ] && exec sleep 611; exec ./hog 200 60"; exit 0' -N2 --mem=100M --on-oom=job
    equal "$state" OUT_OF_MEMORY
    contains "$err" 'out of memory on n2' 'limit there is 100M' 'tail (pid'
    contains "$(espalier explain "$job")" 'out of memory on n2 in step 0: limit 100M'
    run -1 pgrep -xf 'sleep 611'
    batch './hog 200 60; exit 0' --mem=100M --on-oom=job
    equal "$state" OUT_OF_MEMORY
}

@test "steps count together" {
    batch 'for i in 1 2 3 4; do srun --overlap -n1 ./hog 40 100 & done; wait' -N1 -n4 --mem=120M --on-oom=job
    equal "$state" OUT_OF_MEMORY
    contains "$err" "the job's limit there is 120M"
}

@test "file cache brings neither a warning nor a kill" {
    batch 'dd if=/dev/zero of=big bs=4M count=40 oflag=dsync status=none; cat big | wc -c; rm big' --mem=60M --mem-warn=60 --on-oom=job
    equal "$state|$out|$err" "COMPLETED|$((160 << 20))|"
}

@test "a warning comes on the way up, and the report shows a spike" {
    batch './hog 70 4' --mem=100M --mem-warn=50
    equal "$(grep -c 'memory warning on n' <<<"$err")" 1
    batch './hog 80 0' --mem=100M --mem-report
    matches "$err" 'memory on n.: peak [89][0-9]M of 100M'
}

@test "a daemon that espalier-rsh started is suspended with the job, and ends with it" {
    submit -N2 -o beats --wrap 'espalier-rsh n2 "setsid nohup sh -c \"while sleep 0.2; do echo >>$PWD/beat; done\" >/dev/null 2>&1 &"; sleep 600'
    eventually test -s beat
    scontrol suspend "$job"
    eventually beats_are 0
    scontrol resume "$job"
    eventually beats_are 1
    cancel "$job"
    eventually is_gone "$job"
    beats_are 0
}

beats_are() {
    local before
    before=$(wc -l <beat)
    sleep 2
    equal "$(($(wc -l <beat) > before))" "$1"
}

@test "with no option a job outlives a killed step, and its output explains the kill" {
    batch 'srun ./hog 200 0; echo last' --mem=100M
    equal "$state|$out" 'COMPLETED|last'
    contains "$err" 'out of memory on n' 'nothing else is ended'
}

nothing_is_left() { equal "$(pgrep espalier-watch; find /sys/fs/cgroup /run/espalier -name 'job[-_]*')" ''; }

@test "no watcher, socket or cgroup is left" { eventually nothing_is_left; }
