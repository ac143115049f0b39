# SPDX-License-Identifier: GPL-2.0-or-later
# Shared by the tests with real MPI.
# shellcheck disable=SC2016,SC2034,SC2154 # Shells in the cluster expand the quoted scripts; the variables go to the tests.

# Intel MPI comes without headers, and has MPICH's interface.
build_ranks() {
    on sh -ec 'source=/src/test/mini-cluster/mpi/rank.c intel=/src/.cache/intel-mpi/lib
        mpicc.openmpi -o rank.openmpi $source
        mpicc.mpich -o rank.mpich $source
        [ ! -d $intel ] || cc -I/usr/include/$(cc -dumpmachine)/mpich -o rank.intel $source $intel/libmpi.so.12 -Wl,-rpath-link,$intel'
}

# use STACK: sets $stack, its program $rank, and the options of a job of $four ranks.
use() {
    stack=$1 rank=./rank.$1
    [[ $stack != intel || -d $repo/.cache/intel-mpi/lib ]] || skip 'Intel MPI is missing; test/run installs it with micromamba'
    four=("--mpi-stack=$stack" -w 'n1,n2' --ntasks-per-node=2)
}

# is_one_world SIZE TEXT
is_one_world() {
    local -A library=([openmpi]='Open ' [mpich]=MPICH [intel]=Intel)
    equal "$(grep -c "rank [0-9]* of $1 on n. in job [1-9][0-9]* ${library[$stack]}" <<<"$2")" "$1" || { echo "$2" && false; }
}

# The start of a script's line that tells the stack's mpirun to reach those four ranks by ssh.
mpirun_by_ssh() {
    local -A options=([openmpi]='--mca plm ^slurm --hostfile' [mpich]='-launcher ssh -f' [intel]='-bootstrap ssh -f')
    echo "echo n1 n1 n2 n2 | xargs -n 1 >hosts; mpirun ${options[$stack]} hosts -n 4"
}

# Neighbours by name then lie on different leaves: A has n1 and n3, and B has n2 and n4.
shuffle_names() {
    on --root sed -i 's/n\[1-2\]/n[1,3]/; s/n\[3-4\]/n[2,4]/' /etc/slurm/topology.conf
    reconfigure
}

# ranks_are_on 'NUMBER...' TEXT: they make one world, and are on the nodes of these numbers in turn.
ranks_are_on() {
    is_one_world "$(wc -w <<<"$1")" "$2" &&
        equal "$(grep -o 'rank [0-9]* of .* on n.' <<<"$2" | sort -k 2n | sed 's/.* on n//' | xargs)" "$1"
}
