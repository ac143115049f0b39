#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Real jobs on the mini-cluster with Espalier. Cores: A [4 8], B [4 4] under L; C [8 8], D [2 8] under K.
# shellcheck disable=SC2016,SC2154 # Shells in the cluster expand the quoted scripts; bats sets the variables.

load helpers

setup_file() { name_cluster && up; }
teardown_file() { cluster down; }
teardown() { cancel_all_jobs; }

@test "the cluster runs the Slurm that was asked for, on nodes of mixed sizes" {
    contains "$(on sinfo -V)" " $slurm."
    equal "$(on sinfo -h -N -o %N:%c:%T | xargs)" \
        'n1:4:idle n2:8:idle n3:4:idle n4:4:idle n5:8:idle n6:8:idle n7:2:idle n8:8:idle'
}

@test "srun starts the user's ranks on all eight nodes" {
    equal "$(on srun -N8 sh -c 'echo $(id -un)@$(hostname)' | sort | xargs)" "$(echo user@n{1..8})"
}

@test "a batch job's output arrives in the shared home" {
    cluster exec sbatch --wait -N2 -w n3,n8 -o batch.out <<<$'#!/bin/sh\nsrun hostname'
    equal "$(on --node n1 sort batch.out | xargs)" 'n3 n8'
}

@test "a job is held to its memory" {
    run -0 on srun --mem=100 python3 -c 'print(len(b"x" * (30 << 20)) >> 20)'
    equal "$output" 30
    run ! on srun --mem=100 python3 -c 'print(len(b"x" * (300 << 20)) >> 20)'
    [[ $output =~ Out\ Of\ Memory|Killed ]]
}

@test "a job has an extern step, and its daemons end with it" {
    run -0 on srun -w n2 sh -c 'setsid sleep 617 >/dev/null 2>&1 & sleep 1; pgrep -af "^(sleep|slurmstepd)"'
    contains "$output" 'sleep 617'
    contains "$output" '.extern]'
    eventually prints 0 on --node n2 pgrep -cxf 'sleep 617'
}

@test "a job that fits under one level-2 switch stays there" {
    occupy n2=4
    equal "$(landing -n24)" 'n5 n6 n8'
}

# lifecycle.bats gives the same job to stock Slurm.
@test "a job that must cross the top uses the fewest leaves" {
    occupy n4=4 n8=8
    equal "$(landing -N4 --exclusive)" 'n1 n2 n5 n6'
}

@test "SystemComment tells where the job runs" {
    occupy n3=4 n5=8 n7=2
    job=$(on sbatch --parsable -N2 --exclusive -o /dev/null --wrap 'exec sleep 600')
    eventually prints 'RUNNING n[1-2]' on squeue -h -j "$job" -o '%T %N'
    contains "$(on scontrol show job "$job")" 'SystemComment=espalier: level 1 (leaf A), 1 leaf, 2 nodes'
}

@test "a span that can never be met is refused with the size that fits" {
    run -1 on sbatch -N3 --span=leaf --wrap true
    contains "$output" '2 nodes'
    run -1 on srun -N3 --span=leaf true
    contains "$output" '2 nodes'
}

@test "an unknown level is refused with the site's level names" {
    run ! on sbatch --span=rack --wrap true
    contains "$output" pod
    equal "$(on squeue -h)" ''
}

@test "a job with a span waits for a free leaf, then runs on it" {
    occupy n1=4 n3=4 n5=8 n7=2
    job=$(on sbatch --parsable -N2 --exclusive --span=leaf -o span.out --wrap 'srun hostname')
    eventually prints 'PENDING Resources' on squeue -h -j "$job" -o '%T %r'
    on scancel -w n5
    eventually prints 'n5 n6' on sh -c 'sort span.out | xargs'
}

@test "exec runs as an ordinary user at home on the controller" {
    equal "$(on sh -c 'echo $(id -un) $(hostname) $PWD $HOME')" 'user controller /home/user /home/user'
}

@test "exec --root and --node choose the user and the host" {
    equal "$(on --root sh -c 'echo $(id -u) $(hostname)')" '0 controller'
    equal "$(on --node n3 sh -c 'echo $(id -un) $(hostname)')" 'user n3'
    equal "$(on --node=7 --root -- sh -c 'echo $(id -u) $(hostname)')" '0 n7'
}

@test "exec passes arguments as they are" {
    equal "$(on printf '<%s>' 'a b' '' '$HOME' '*' --root $'x\ny' "'")" $'<a b><><$HOME><*><--root><x\ny><\'>'
}

@test "exec passes input and output byte for byte" {
    head -c 300000 /dev/urandom >"$BATS_TEST_TMPDIR/in"
    cluster exec cat <"$BATS_TEST_TMPDIR/in" >"$BATS_TEST_TMPDIR/out"
    cmp "$BATS_TEST_TMPDIR"/{in,out}
}

@test "exec keeps output and errors apart, and returns the command's status" {
    run -42 --separate-stderr on sh -c 'echo out; echo err >&2; exit 42'
    equal "$output|$stderr" 'out|err'
    run -127 on no-such-command
}
