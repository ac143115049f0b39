#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# MPI stacks in job scripts as people write them. The site's default is Open MPI.
# shellcheck disable=SC2016,SC2034,SC2154 # Shells in the cluster expand the quoted scripts; the helpers share the variables.
# bats file_tags=slow

load helpers
load mpi/helpers

setup_file() {
    name_cluster
    up
    build_ranks
    on /src/test/mini-cluster/mpi/install-modules
    use_policy '    built: {kind: mpich, prefix: /home/user/mpich}' '  default: {stack: openmpi}'
}
teardown_file() { cluster down; }
teardown() { cancel_all_jobs; }

modules='source /etc/profile.d/lmod.sh; module use ~/modules'

# submit_after COMMANDS SCRIPT OPTION...: runs the whole SCRIPT, submitted by a shell after COMMANDS.
submit_after() {
    job=$(cluster exec bash -c "$1"$'\n''sbatch --parsable -o %j.out -e %j.err "$@"' - "${@:3}" <<<"$2")
    finish
}

# has_worlds COUNT: the job has run that many worlds of four, one after the other, with no warning.
has_worlds() {
    local first
    equal "$state $(wc -l <<<"$out")" "COMPLETED $((4 * $1))"
    for ((first = 1; first < 4 * $1; first += 4)); do is_one_world 4 "$(sed -n "$first,+3p" <<<"$out")"; done
    lacks "$err" 'espalier: warning'
}

survives_a_login_shell() {
    submit_after : "#!/bin/bash -l
        module purge; mpirun $rank; srun $rank" "${four[@]}" "$@"
    has_worlds 2
}

# loaded_in_script_wins STACK
loaded_in_script_wins() {
    submit_after : "#!/bin/bash -l
        module use ~/modules; module purge; module load $stack; mpirun $rank; srun env $rank" "${four[@]:1}" "--mpi-stack=$1"
    has_worlds 2
}

loaded_before_wins() {
    submit_after "$modules; module load $stack" "#!/bin/bash
        mpirun $rank; srun env $rank" "${four[@]:1}"
    has_worlds 2
}

chosen_in_any_way_wins() {
    is_one_world 4 "$(on timeout 100 bash -c "$modules; module load $stack; srun ${four[*]:1} env $rank")"
    submit_after : "#!/bin/bash -l
        module use ~/modules; module load $stack; srun --export=ALL env $rank; mpirun $rank" "${four[@]:1}" --export=NONE
    has_worlds 2
    batch "eval \"\$(/opt/espalier/bin/espalier mpi env $stack)\"; mpirun $rank; srun env $rank" "${four[@]:1}" --mpi-stack=openmpi
    has_worlds 2
}

runs_srun_behind_ssh() {
    batch "ssh n2 'srun $rank'" "${four[@]}"
    has_worlds 1
}

# As in a container, which has neither Espalier nor a working srun.
without_opt='unshare --map-root-user --mount sh -c '\''mount -t tmpfs none /opt && exec unshare --map-user=1000 --map-group=1000 "$@"'\'' -'

runs_without_opt() {
    local -A local_only=([openmpi]='' [mpich]='-launcher fork' [intel]='-bootstrap fork')
    local -A mpirun=([openmpi]=mpirun.openmpi [mpich]=mpirun.mpich [intel]=mpirun)
    batch "$without_opt ${mpirun[$stack]} ${local_only[$stack]} -n 4 $rank" "--mpi-stack=$stack" -N1 -n4
    has_worlds 1
}

@test "a login shell keeps the stack, with --export=NONE too" { use mpich && survives_a_login_shell --export=NONE; }
@test "a module that the script loads wins over the stack" { use mpich && loaded_in_script_wins openmpi; }
@test "a module loaded before sbatch wins over the site's default" { use mpich && loaded_before_wins; }
@test "srun behind ssh starts the job's world" { use mpich && runs_srun_behind_ssh; }
@test "Open MPI's mpirun starts where /opt is hidden" { use openmpi && runs_without_opt; }

@test "a login shell gets the stack back from BASH_ENV or from /etc/profile.d, behind the user's own folders" {
    on --root --node n1 mv /etc/profile.d/espalier-mpi.sh /etc/profile.d/espalier-mpi.off
    on sh -c 'mkdir -p bin; echo "echo own" >env.bash'
    submit_after "$modules;"' export BASH_ENV=\$HOME/env.bash' '#!/bin/bash -lu
        echo $PATH; srun -N1 -w n2 sh -lc "command -v mpirun"' --mpi-stack=built -w n1,n2
    on --root --node n1 mv /etc/profile.d/espalier-mpi.off /etc/profile.d/espalier-mpi.sh
    equal "$(cut -d : -f 1-4 <<<"$out" | xargs)" \
        'own /home/user/bin:/opt/espalier/lib/espalier/mpi/launchers:/home/user/mpich/bin:/usr/local/bin /home/user/mpich/bin/mpirun'
}

@test "module purge leaves the stack, even with the stack's own module loaded" {
    use mpich
    submit_after "$modules; module load mpich" "#!/bin/bash
        module purge; command -v mpirun >&2; srun env $rank" "${four[@]:1}" --mpi-stack=built
    has_worlds 1
    equal "$err" /home/user/mpich/bin/mpirun
}

@test "the option wins over a loaded module, and 'espalier mpi env' over the default" {
    local show='salloc -Q "$@" sh -c "echo \$ESPALIER_MPI_STACK \$(command -v mpicc)"'
    run -0 on bash -c "$modules; module load mpich; $show" - --mpi-stack=openmpi
    equal "$output" 'openmpi /opt/espalier/lib/espalier/mpi/openmpi/mpicc'
    run -0 on bash -c "eval \"\$(espalier mpi env mpich)\"; $show"
    equal "$output" 'none /opt/espalier/lib/espalier/mpi/mpich/mpicc'
    run -0 on bash -c "$show"
    equal "$output" 'openmpi /opt/espalier/lib/espalier/mpi/openmpi/mpicc'
}

@test "a program of another MPI gets its own PMI, and a warning from each launcher" {
    use mpich
    batch 'srun ./rank.mpich' "${four[@]:1}" --mpi-stack=openmpi
    is_one_world 4 "$out"
    contains "$err" "./rank.mpich is built with MPICH or Intel MPI, which is not the job's MPI stack, openmpi"

    batch 'mpirun -n 1 ./rank.mpich 2>log; cat log >&2; /usr/bin/mpirun.openmpi -n 1 ./rank.mpich
        mpirun.mpich -n 1 ./rank.openmpi; srun -n1 -N1 --mpi=pmi2 ./rank.openmpi' "${four[@]:1}" --mpi-stack=openmpi
    equal "$(grep -c 'rank.mpich is built with MPICH or Intel MPI, but this mpirun belongs to Open MPI' <<<"$err")" 2
    contains "$err" 'rank.openmpi is built with Open MPI, but this mpirun belongs to MPICH'
    contains "$err" 'rank.openmpi is built with Open MPI, and with --mpi=pmi2 each task may be rank 0'
}

@test "Open MPI's mpirun maps and binds as the user says, and gives a rank its -c otherwise" {
    local cores
    cores=$(on /src/test/mini-cluster/mpi/count-cores)
    ((cores >= 2)) || skip 'binding needs a host with two cores'
    batch 'for options in "" "--map-by slot:PE=2" "--map-by slot:PE=1" "--bind-to core"; do
            mpirun -n 1 $options /src/test/mini-cluster/mpi/count-cores
        done' --mpi-stack=openmpi -w n1 -n2 -c2
    equal "$(xargs <<<"$out")" "$cores 2 1 1"
}

@test "Open MPI's mpirun takes its input, and knows its node as localhost" {
    batch 'echo in | mpirun -n 1 cat; mpirun -H localhost -n 1 hostname' --mpi-stack=openmpi -w n1
    equal "$(xargs <<<"$out")" 'in n1'
}

@test "Open MPI: the stack survives real job scripts" {
    use openmpi
    survives_a_login_shell
    survives_a_login_shell --export=NONE
    loaded_in_script_wins mpich
    runs_srun_behind_ssh
}

@test "MPICH: the stack survives real job scripts" {
    use mpich
    survives_a_login_shell
    chosen_in_any_way_wins
    runs_without_opt
}

@test "Intel MPI: the stack survives real job scripts" {
    use intel
    survives_a_login_shell
    survives_a_login_shell --export=NONE
    loaded_in_script_wins openmpi
    loaded_before_wins
    chosen_in_any_way_wins
    runs_srun_behind_ssh
    runs_without_opt
}
