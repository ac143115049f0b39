#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# With AllowedRAMSpace above 100, cgroup v2 throttles a job from its request on.
# shellcheck disable=SC2016,SC2154 # Jobs expand their own variables; the harness sets the variables.

load guest
load memory

setup_file() {
    guest_site
    cgroup_conf ConstrainSwapSpace=yes AllowedRAMSpace=150
    guest_cluster 1
    write_hog
}

@test "a throttled job is warned and ended" {
    batch './hog 300 60; echo went on' --mem=100M --mem-warn=90 --on-oom=job
    equal "$state|$out" 'OUT_OF_MEMORY|'
    contains "$err" 'memory warning on n1' 'has all but halted the batch script' 'limit there is 100M' '--mem=200M'
}

@test "a throttled step is ended, and file cache at that level ends nothing" {
    batch 'dd if=/dev/zero of=big bs=4M count=40 oflag=dsync status=none; rm big
        srun --mem=40M ./hog 300 60; echo last' --mem=100M --on-oom=step
    equal "$state|$out|$(grep -c 'out of memory on' <<<"$err")" 'COMPLETED|last|1'
    contains "$err" "the step's limit there is 40M"
}

@test "with no option a throttled job is told why it stands still" {
    start './hog 300 60' --mem=60M
    eventually grep -qs 'nothing is ended' "$job.err"
    equal "$(field "$job" JobState)" RUNNING
}
