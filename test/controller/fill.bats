#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# --whole-nodes=fill, with real tasks. test/mini-cluster/mpi.bats tries each mpirun.
# shellcheck disable=SC2016,SC2154 # The jobs' shells expand the quoted scripts; the harness sets the variables.

load harness

fill=(--quiet --whole-nodes=fill)

setup() {
    harness_setup
    with_slurmd
    printf '#!/bin/sh\necho "$SLURMD_NODENAME"\n' >where
    # tally OPTION...: the tasks that such an srun starts on each node.
    printf '#!/bin/sh\nsrun -Q "$@" %s/where | sort | uniq -c | awk "{print \\$1}" | xargs\n' "$PWD" >tally
    chmod +x where tally
}

@test "a bare srun starts a task on each core of nodes of mixed sizes" {
    cluster '[4/4 4/4 6/6]'
    equal "$(batch_output './tally; echo $SLURM_NTASKS $SLURM_TASKS_PER_NODE' "${fill[@]}" -N3)" '4 4 6/14 4(x2),6'
    equal "$(salloc "${fill[@]}" -N3 sh -c './tally; echo $SLURM_NTASKS $SLURM_TASKS_PER_NODE' | paste -sd /)" \
        '4 4 6/14 4(x2),6'
    equal "$(./tally "${fill[@]}" -N3)" '4 4 6'
}

@test "the job's -n is a minimum, and stays in its record" {
    cluster '[4/4 4/4 6/6]'
    equal "$(batch_output './tally; echo $SLURM_NTASKS; squeue -h -j $SLURM_JOB_ID -O NumTasks:2' "${fill[@]}" -n11)" '4 4 6/14/11'
    equal "$(salloc "${fill[@]}" -n11 sh -c './tally; echo $SLURM_NTASKS' | paste -sd /)" '4 4 6/14'
    equal "$(./tally "${fill[@]}" -n11)" '4 4 6'
}

@test "with -c there is a task for each that many CPUs" {
    cluster '[4/4 4/4 6/6]'
    equal "$(batch_output './tally; echo $SLURM_TASKS_PER_NODE' "${fill[@]}" -N3 -c3)" '1 1 2/1(x2),2'
    equal "$(salloc "${fill[@]}" -N3 -n4 -c2 ./tally)" '2 2 3'
    equal "$(./tally "${fill[@]}" -N3 -c2)" '2 2 3'
    equal "$(salloc "${fill[@]}" -N3 ./tally -c2)" '2 2 3'
}

@test "a step's own count or choice of nodes wins" {
    cluster '[4/4 4/4 6/6]'
    equal "$(batch_output './tally -n3; ./tally --ntasks-per-node=2; ./tally -N1; ./tally -w n3 -N1 -n5; ./tally -N3
        SLURM_NTASKS=6 ./tally' "${fill[@]}" -N3)" '1 1 1/2 2 2/1/5/4 4 6/2 2 2'
}

@test "cores are counted, not hardware threads" {
    threads_per_core 2
    cluster '[4/4 4/4 6/6]'
    equal "$(batch_output './tally; echo $SLURM_TASKS_PER_NODE' "${fill[@]}" -N3)" '4 4 6/4(x2),6'
    equal "$(salloc "${fill[@]}" -N3 --hint=nomultithread ./tally)" '4 4 6'
    equal "$(salloc "${fill[@]}" -N3 -c4 ./tally)" '2 2 3'
    equal "$(./tally "${fill[@]}" -N3)" '4 4 6'
    equal "$(./tally "${fill[@]}" -N3 -c1)" '8 8 12'
    equal "$(salloc "${fill[@]}" -N3 ./tally -n28)" '8 8 12'
    equal "$(salloc "${fill[@]}" -n11 sh -c './tally; srun -Q -n28 ./where | wc -l' | paste -sd /)" '4 4 6/28'
    equal "$(./tally "${fill[@]}" -n11)" '4 4 6'
}

@test "the cores of a pool get no task" {
    policy 'pools: [{name: side, cores: 1, on_request: true}]'
    cluster '[4/4 4/4 6/6]'
    equal "$(batch_output './tally; echo $SLURM_TASKS_PER_NODE' "${fill[@]}" -N3)" '3 3 5/3(x2),5'
    equal "$(salloc "${fill[@]}" -n10 ./tally)" '3 3 5'
    equal "$(./tally "${fill[@]}" -n10)" '3 3 5'
}

@test "a job submitted from a filled job is not filled" {
    cluster '[4/4 4/4 6/6]'
    salloc "${fill[@]}" -N3 sbatch -Q -N2 --exclusive -o child --wrap './tally; env | grep -c "FILL\|ESPALIER_SET"'
    eventually grep -qx 0 child
    equal "$(head -n 1 child)" '1 1'
}

@test "the count survives a restart of the controller, and an empty environment" {
    cluster '[4/4 4/4 6/6]'
    # For NONE, slurmd would log in as the user, which takes rights that the container lacks.
    submit "${fill[@]:1}" -N3 --export=NIL -o out --wrap "touch began; until [ -e go ]; do sleep 0.1; done; PATH=$(slurm_home)/bin:/bin ./tally"
    eventually test -e began
    restart_controller
    touch go
    eventually grep -qx '4 4 6' out
}

@test "in observe mode nothing is filled" {
    policy 'mode: observe'
    cluster '[4/4 4/4 6/6]'
    equal "$(salloc "${fill[@]}" -N3 ./tally)" '1 1 1'
    equal "$(./tally "${fill[@]}" -N3)" '1 1 1'
}
