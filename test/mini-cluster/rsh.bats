#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# espalier-rsh, and real logins through pam_slurm_adopt.
# shellcheck disable=SC2016,SC2154 # Shells in the cluster expand the quoted scripts; the helpers set the variables.

load helpers

setup_file() { name_cluster && up; }
teardown_file() { cluster down; }
teardown() { cancel_all_jobs; }

in_job() { on timeout 100 salloc -Q -w n1,n2 bash -c "$1"; }

@test "the command runs in the user's shell and home, inside the job, with ssh's options" {
    run -0 in_job 'cd /tmp; espalier-rsh -q -x -o BatchMode=yes -l user n2 hostname\; pwd\; grep -c /job_$SLURM_JOB_ID/ /proc/self/cgroup'
    matches "${lines[*]}" '^n2 /home/user [1-9]$'
}

@test "input, output, errors and the exit status are the command's" {
    run -7 --separate-stderr in_job 'printf in | espalier-rsh n2 "cat; echo err >&2; exit 7"'
    equal "$output|$stderr" 'in|err'
    run -0 in_job 'head -c 2000000 /dev/urandom >bytes; espalier-rsh n2 cat <bytes | cmp - bytes'
    run -0 in_job 'echo unread | { espalier-rsh -n n2 cat; echo -n "left "; cat; }'
    equal "$output" 'left unread'
    run -255 in_job 'espalier-rsh n2 "kill -KILL \$\$"'
}

@test "killing it ends the command" {
    run -0 in_job 'espalier-rsh n2 "touch began; exec sleep 614" & until [ -e began ]; do sleep 0.1; done; kill $!
        while espalier-rsh n2 pgrep -xf "sleep.614" >/dev/null; do sleep 0.2; done'
}

@test "a host outside the job, or no job, is refused" {
    run -255 in_job 'espalier-rsh n5 true'
    contains "$output" 'n5 is not a node of job'
    run -255 on espalier-rsh n1 true
    contains "$output" 'not a Slurm job'
}

@test "a daemon outlives the call, and ends with the job" {
    start 'espalier-rsh n2 "setsid nohup sleep 615 >/dev/null 2>&1 &"; echo ready; until [ -e $SLURM_JOB_ID.go ]; do sleep 0.1; done' -w n1,n2
    eventually has_printed ready
    equal "$(count_on n2 'sleep 615')" 1
    on touch "$job.go"
    finish
    equal "$state $(count_on n2 'sleep 615')" 'COMPLETED 0'
}

@test "what it starts counts against the job's memory" {
    batch "espalier-rsh n2 $hog 400 60; exit 0" -w n1,n2 --mem=200M
    equal "$state" OUT_OF_MEMORY
    contains "$err" 'out of memory on n2'
}

@test "a real login is adopted, watched, and ended with the job" {
    on /src/test/mini-cluster/sshd keys
    on --root --node n3 /src/test/mini-cluster/sshd start 3>&-
    run -255 on ssh n3 true
    start 'echo ready; exec sleep 616' -w n3 --mem=200M
    eventually has_printed ready
    on ssh n3 'setsid nohup sleep 618 >/dev/null 2>&1 &'
    run ! on timeout 60 ssh n3 "$hog" 400 60
    finish
    equal "$state $(count_on n3 'sleep 618')" 'OUT_OF_MEMORY 0'
    contains "$err" 'logins adopted into the job'
}

@test "in a job with an MPI stack, ssh is a step on the job's nodes and the real one elsewhere" {
    run -0 on salloc -Q -w n1,n2 --mpi-stack=mpich sh -c 'ssh n2 hostname; ssh -V'
    equal "${lines[0]}" n2
    contains "${lines[1]}" OpenSSH
}
