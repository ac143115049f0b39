#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Debian's own tools through espalier-rsh. No node has an sshd, and each has a /tmp of its own.
# shellcheck disable=SC2016,SC2154 # Shells in the cluster expand the quoted scripts; the helpers set the variables.
# bats file_tags=slow

load helpers

setup_file() { name_cluster && up; }
teardown_file() { cluster down; }
teardown() { cancel_all_jobs; }

in_job() { on timeout 100 salloc -Q -w n1,n2 --mpi-stack=mpich bash -ec "$1"; }

@test "pdsh runs a command on each node, and copies a file" {
    run -0 in_job 'pdsh -R ssh -w "$SLURM_JOB_NODELIST" hostname | sort
        echo text >/tmp/note; pdcp -R ssh -w n2 /tmp/note /tmp/pdcp; srun -N1 -w n2 cat /tmp/pdcp'
    equal "${lines[*]}" 'n1: n1 n2: n2 text'
    run -3 in_job 'pdsh -S -R ssh -w n2 "exit 3"'
}

@test "ClusterShell gives each node its input, and copies a file by scp" {
    run -0 in_job 'echo "a  b" | clush -w "$SLURM_JOB_NODELIST" cat | sort
        echo text >/tmp/note; clush -w n2 --copy /tmp/note --dest /tmp/clush </dev/null; srun -N1 -w n2 cat /tmp/clush'
    equal "${lines[*]}" 'n1: a  b n2: a  b text'
}

@test "GNU parallel runs its jobs on a node, and moves their files" {
    run -0 in_job 'parallel -k -S 2/n2 echo {} \$HOSTNAME ::: "a  b" "it'\''s"
        parallel --controlmaster -S 1/n2 echo {} \$HOSTNAME ::: shared
        echo text >/tmp/in; parallel -S 1/n2 --trc {}.out "{ cat {}; hostname; } >{}.out" ::: /tmp/in; cat /tmp/in.out'
    equal "${lines[*]}" "a  b n2 it's n2 shared n2 text n2"
}

@test "rsync copies a folder to a node and back, in a job without a stack too" {
    run -0 on timeout 100 salloc -Q -w n1,n2 bash -ec 'mkdir -p /tmp/tree; head -c 3000000 /dev/urandom >"/tmp/tree/a b"
        rsync -a -e espalier-rsh /tmp/tree n2:/tmp/; rsync -az -e espalier-rsh user@n2:/tmp/tree/ /tmp/back
        diff -r /tmp/tree /tmp/back'
}

@test "a signal for the job reaches the command once" {
    start 'espalier-rsh n2 "trap \"echo heard\" USR1; echo ready; until [ -e $SLURM_JOB_ID.go ]; do sleep 0.1; done"' -w n1,n2
    eventually has_printed ready
    on scancel --signal=USR1 "$job"
    eventually has_printed heard
    on touch "$job.go"
    finish
    equal "$state $(xargs <<<"$out")" 'COMPLETED ready heard'
}
