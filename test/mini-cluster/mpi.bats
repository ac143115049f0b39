#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Real Open MPI, MPICH and Intel MPI, with MpiDefault=none and no sshd.
# shellcheck disable=SC2016,SC2154 # Shells in the cluster expand the quoted scripts; the helpers set the variables.

load helpers
load mpi/helpers

setup_file() { name_cluster && up && shuffle_names && build_ranks; }
teardown_file() { cluster down; }
teardown() { cancel_all_jobs; }

starts_one_world() {
    batch "srun $rank >srun.txt; mpirun $rank" "${four[@]}"
    is_one_world 4 "$(on cat srun.txt)"
    is_one_world 4 "$out"
    equal "$state $(grep -c 'on n2' <<<"$out")" 'COMPLETED 2'
    is_one_world 4 "$(on timeout 100 srun "${four[@]}" "$rank")"
}

works_by_ssh() {
    batch "$(mpirun_by_ssh) $rank" "${four[@]}"
    is_one_world 4 "$out"
    equal "$state $(grep -c "on n2 in job $job " <<<"$out")" 'COMPLETED 2'
}

ends_for_memory() {
    for launcher in srun mpirun; do
        batch "$launcher $rank hog 600; exit 0" "${four[@]}" --mem=400M --on-oom=job
        equal "$state" OUT_OF_MEMORY
        matches "$err" 'out of memory on n2.*limit there is 400M, and its peak was'
        equal "$(count_on n1 "$rank") $(count_on n2 "$rank")" '0 0'
    done
}

# Prints how many ranks wrote within half a second.
beating() {
    on bash -c 'cd $0; before=$(wc -c ?); sleep 0.5; wc -c ? | grep -v total | grep -cvxFf <(echo "$before")' "$job" || true
}

obeys_the_scheduler() {
    for launcher in srun mpirun; do
        start "mkdir \$SLURM_JOB_ID; $launcher $rank beat \$SLURM_JOB_ID" "${four[@]}"
        eventually prints 4 beating
        on --root scontrol suspend "$job"
        eventually prints 0 beating
        on --root scontrol resume "$job"
        eventually prints 4 beating
        on scancel "$job"
        finish
        equal "$(count_on n1 "$rank") $(count_on n2 "$rank")" '0 0'
    done
}

works_on_one_node_and_interactively() {
    is_one_world 2 "$(on timeout 100 salloc -Q "--mpi-stack=$stack" -N1 -n2 mpirun -np 2 "$rank")"
    is_one_world 2 "$(on timeout 100 script -qec "srun --mpi-stack=$stack -N1 -n2 --pty mpirun -np 2 $rank" /dev/null)"
}

fills_nodes() {
    batch "mpirun $rank" "--mpi-stack=$stack" -w n1,n7 --whole-nodes=fill
    is_one_world 6 "$out"
    equal "$(grep -c 'on n7' <<<"$out")" 2
}

# The tree's order of these nodes is n1 n3 n2 n4, and only n2 has room for two such ranks.
shuffled=(-w 'n[1-4]' -n5 -c4 --rank-order=tree)

follows_the_tree() {
    batch "srun -c4 $rank >srun.txt; mpirun $rank" "--mpi-stack=$stack" "${shuffled[@]}"
    ranks_are_on '1 3 2 2 4' "$(on cat srun.txt)"
    ranks_are_on '1 3 2 2 4' "$out"
}

follows_the_tree_in_every_form() {
    local -A file=([openmpi]=--hostfile [mpich]=-f [intel]=-machinefile) slots=([mpich]='=hydra' [intel]='=hydra')
    local -A by_ssh=([openmpi]='--mca plm ^slurm' [mpich]='-launcher ssh' [intel]='-bootstrap ssh')
    local options=("--mpi-stack=$stack" "${shuffled[@]}")
    batch "mpirun -np 2 $rank >some.txt
        mpirun ${by_ssh[$stack]} $rank >ssh.txt
        espalier hosts --slots${slots[$stack]-} >hosts; { head -n 1 hosts; tail -n +2 hosts | tac; } >own
        mpirun ${file[$stack]} own -np 5 $rank >own.txt
        srun -n4 -N4 $rank" "${options[@]}"
    ranks_are_on '1 3' "$(on cat some.txt)"
    ranks_are_on '1 3 2 2 4' "$(on cat ssh.txt)"
    # Inside a job, Open MPI 4 takes from a host file which nodes to use, but not in which order.
    if [[ $stack == openmpi && $(on mpirun.openmpi --version) == *') 4.'* ]]; then
        ranks_are_on '1 3 2 2 4' "$(on cat own.txt)"
    else
        ranks_are_on '1 4 2 2 3' "$(on cat own.txt)"
    fi
    ranks_are_on '1 3 2 4' "$out"
    ranks_are_on '1 3 2 2 4' "$(on timeout 100 srun "${options[@]}" "$rank")"
    ranks_are_on '1 3 2 2 4' "$(on timeout 100 salloc -Q "${options[@]}" mpirun "$rank")"
    # As salloc starts its shell under use_interactive_step.
    ranks_are_on '1 3 2 2 4' "$(on timeout 100 script -qec \
        "salloc -Q ${options[*]@Q} srun --interactive --preserve-env --pty mpirun $rank" /dev/null)"
    # The user's own MPI, in a job without a stack.
    batch "eval \"\$(espalier mpi env $stack)\"; mpirun $rank" --mpi-stack=none "${shuffled[@]}"
    ranks_are_on '1 3 2 2 4' "$out"
}

@test "Open MPI: srun and mpirun each start one world" { use openmpi && starts_one_world; }
@test "Open MPI: mpirun works when told to use ssh" { use openmpi && works_by_ssh; }
@test "Open MPI: a rank that passes the limit ends the job" { use openmpi && ends_for_memory; }
# bats test_tags=slow
@test "Open MPI: suspend, resume and cancel reach every rank" { use openmpi && obeys_the_scheduler; }
@test "Open MPI: mpirun works under salloc and srun --pty" { use openmpi && works_on_one_node_and_interactively; }
# bats test_tags=slow
@test "Open MPI: mpirun fills nodes of mixed sizes" { use openmpi && fills_nodes; }
@test "Open MPI: the ranks of srun and mpirun follow the tree" { use openmpi && follows_the_tree; }
# bats test_tags=long
@test "Open MPI: they do in every form of launch, unless a host file says otherwise" { use openmpi && follows_the_tree_in_every_form; }

@test "MPICH: srun and mpirun each start one world" { use mpich && starts_one_world; }
@test "MPICH: mpirun works when told to use ssh" { use mpich && works_by_ssh; }
# bats test_tags=slow
@test "MPICH: a rank that passes the limit ends the job" { use mpich && ends_for_memory; }
@test "MPICH: suspend, resume and cancel reach every rank" { use mpich && obeys_the_scheduler; }
# bats test_tags=slow
@test "MPICH: mpirun works under salloc and srun --pty" { use mpich && works_on_one_node_and_interactively; }
# bats test_tags=slow
@test "MPICH: mpirun fills nodes of mixed sizes" { use mpich && fills_nodes; }
@test "MPICH: the ranks of srun and mpirun follow the tree" { use mpich && follows_the_tree; }
# bats test_tags=long
@test "MPICH: they do in every form of launch, unless a host file says otherwise" { use mpich && follows_the_tree_in_every_form; }

@test "Intel MPI: srun and mpirun each start one world" { use intel && starts_one_world; }
# bats test_tags=slow
@test "Intel MPI: mpirun works when told to use ssh" { use intel && works_by_ssh; }
# bats test_tags=slow
@test "Intel MPI: a rank that passes the limit ends the job" { use intel && ends_for_memory; }
# bats test_tags=slow
@test "Intel MPI: suspend, resume and cancel reach every rank" { use intel && obeys_the_scheduler; }
# bats test_tags=slow
@test "Intel MPI: mpirun works under salloc and srun --pty" { use intel && works_on_one_node_and_interactively; }
@test "Intel MPI: mpirun fills nodes of mixed sizes" { use intel && fills_nodes; }
@test "Intel MPI: the ranks of srun and mpirun follow the tree" { use intel && follows_the_tree; }
# bats test_tags=long
@test "Intel MPI: they do in every form of launch, unless a host file says otherwise" { use intel && follows_the_tree_in_every_form; }

@test "a child job has its own stack, or none" {
    use mpich
    batch "sbatch --parsable --mpi-stack=mpich -n2 -o %j.out -e %j.err --wrap 'srun $rank; mpirun $rank'
        sbatch -Q --wait -o plain.out --wrap 'env | grep -c \"^OMPI_MCA_plm_rsh\|^SLURM_MPI_TYPE\|espalier/mpi\"'" --mpi-stack=openmpi
    job=$out
    finish
    is_one_world 2 "$(head -n 2 <<<"$out")"
    is_one_world 2 "$(tail -n 2 <<<"$out")"
    equal "$(on cat plain.out)" 0
}

@test "an unknown stack is refused with the site's" {
    run ! on sbatch --mpi-stack=mpch --wrap true
    contains "$output" "did you mean 'mpich'"
}

@test "a stack from ~/.mpi-selector keeps to its nodes, and each rank can have a file" {
    use openmpi
    on --root sh -ec 'cd /etc/slurm
        sed -i "s/^NodeName=n.2,5,6,8.\(.*\)/NodeName=n[2,5]\1\nNodeName=n[6,8] Features=mpi\1/" slurm.conf
        sed -i "s/kind: openmpi/&\n      constraint: mpi/" espalier.yaml; scontrol reconfigure'
    eventually prints 'n[6,8] idle' on sh -c 'sinfo -h -o "%f %N %T" | sed -n "s/^mpi //p"'
    on sh -c 'printf "OpenMPI\r\n" >.mpi-selector'
    batch "srun -o mpi.out.%t $rank" -n8 -c2
    equal "$(on sh -c 'ls mpi.out.* | wc -l; cat mpi.out.* | cut -d " " -f 6 | sort -u' | xargs)" '8 n6 n8'
    is_one_world 8 "$(on sh -c 'cat mpi.out.*')"
    on sh -c 'echo lam >.mpi-selector'
    run -0 on srun true
    contains "$output" '.mpi-selector is ignored'
}
