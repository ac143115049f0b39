#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Every command in the tables of docs/coming-from.md, as it stands there.
# shellcheck disable=SC2016,SC2154 # Shells in the cluster expand the quoted scripts; the helpers set the variables.
# bats file_tags=slow

load helpers

setup_file() {
    name_cluster && up
    on sh -ec 'mpicc.openmpi -o app /src/test/mini-cluster/mpi/rank.c
        printf "#!/bin/sh\necho \$(hostname) \${SLURM_CPUS_PER_TASK:-1}\n" >work; chmod +x work'
}
teardown_file() { cluster down; }

# try TYPED: runs what the page gives for it.
try() {
    local command
    command=$(grep -F -m 1 -- "| $1" "$repo/docs/coming-from.md" | sed 's/\\|/\x01/g' | cut -d '|' -f 3 | tr '\1' '|' | cut -d '`' -f 2)
    [[ $command == s* ]] && on timeout 100 bash -c "$command" | sort
}

per_node() { cut -d ' ' -f 1 | uniq -c | awk '{ print $1 }' | xargs; }

@test "Torque and Maui" {
    equal "$(try '`-l nodes=2:ppn=4`' | per_node)" '4 4'
    equal "$(try '`-l nodes=n3+n4`' | xargs)" 'n3 1 n4 1'
    equal "$(try '`-l naccesspolicy' | wc -l)" 1
    equal "$(try '`pbsdsh`' | per_node)" '1 1'
}

@test "a pool stands for MAXPROC on each node" {
    on --root sh -c 'echo "PartitionName=one Nodes=ALL PriorityTier=2" >>/etc/slurm/slurm.conf'
    use_policy "$(grep -o 'pools: [^`]*' "$repo/docs/coming-from.md")"
    equal "$(try '`MAXPROC`' | per_node)" '1 1 1 1 1 1 1 1'
    run ! on srun -p one -c2 true
    on --root sh -c 'sed -i /^pools:/d /etc/slurm/espalier.yaml; scontrol reconfigure'
    eventually prints idle on sh -c 'sinfo -h -o %T | sort -u'
}

@test "Grid Engine" {
    equal "$(try '`-pe mpi 4`' | grep -c '^rank . of 4')" 4
    equal "$(try '`-l exclusive`' | per_node)" 8
    matches "$(try '`-l hostname' | xargs)" '^n[127] 1 n[127] 1$'
    equal "$(try '`-l h_vmem' | wc -l)" 1
}

@test "HTCondor" {
    matches "$(try '`universe = vanilla`')" '^n. 2$'
    equal "$(try '`universe = parallel`' | cut -d ' ' -f 2 | xargs)" '2 2 2 2'
    try '`output = out.$(NODE)`'
    equal "$(on sh -c 'ls out.?' | xargs)" 'out.0 out.1 out.2 out.3'
    equal "$(try '`requirements = IsMPI`' | grep -c '^rank . of 4')" 4
}
