#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# One stock cluster from up to down. The tests run in this order.
# shellcheck disable=SC2154 # bats and the helpers set the variables.
# bats file_tags=slow

load helpers

setup_file() { name_cluster && up --stock; }
teardown_file() { cluster down; }

@test "--stock leaves Espalier out" {
    equal "$(on find /opt/espalier /etc/slurm -name '*espalier*' -type f)" ''
    run ! on srun --span=leaf true
    contains "$output" "unrecognized option '--span=leaf'"
}

# espalier.bats gives the same job to Espalier.
@test "stock Slurm uses three leaves where two would do" {
    occupy n4=4 n8=8
    equal "$(landing -N4 --exclusive | sed 'y/12345678/AABBCCDD/' | xargs -n 1 | sort -u | wc -l)" 3
}

@test "a second up replaces the cluster and its key, and keeps the home folder" {
    on sh -c 'echo kept >note'
    key=$(on --root sha256sum /etc/munge/munge.key)
    run -0 up
    contains "$output" 'replacing the cluster'
    equal "$(on squeue -h)" ''
    equal "$(on srun -w n4 --span=leaf cat note)" kept
    [[ $(on --root sha256sum /etc/munge/munge.key) != "$key" ]]
}

@test "down leaves no container, network, volume or cgroup, even with a job running" {
    occupy n1=1
    equal "$(belongings | grep -v ^cgroup | cut -d ' ' -f 1 | uniq -c | xargs)" '9 container 1 network 4 volume'
    cluster down
    equal "$(belongings)" ''
}

@test "down with no cluster succeeds in silence" {
    run -0 cluster down
    equal "$output" ''
}
