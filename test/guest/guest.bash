# SPDX-License-Identifier: GPL-2.0-or-later
# A Slurm that confines jobs with cgroup v2, for docker/guest. It is the controller suite's harness,
# but emulation is slow, so the tests of a file share one cluster:
#
#   load guest
#
#   setup_file() {
#       guest_site                       # then whatever differs: conf, partition, policy, ...
#       policy 'memory: {on_oom: job}'
#       guest_cluster 2                  # n1 and n2, each with all the guest's CPUs and 1200 MB
#   }
#
# Each test starts in the cluster's folder, with an empty queue.
# shellcheck disable=SC2034,SC2154 # The files of the harness share their variables.

load ../controller/harness

export PATIENCE=${PATIENCE:-180}

guest_site() {
    [[ $HOSTNAME == guest ]] || fail "these tests change the machine's cgroups; run them with docker/guest" || return
    harness_setup
    with_slurmd
    sockets_per_node 2
    threads_per_core 2
    conf ProctrackType=proctrack/cgroup TaskPlugin=task/cgroup,task/affinity PrologFlags=contain \
        DefMemPerCPU=100 MessageTimeout=60 SlurmdTimeout=300
    cgroup_conf CgroupPlugin=cgroup/v2 IgnoreSystemd=yes ConstrainCores=yes ConstrainRAMSpace=yes
}

# guest_cluster NODES
guest_cluster() {
    local node nodes=
    for ((node = 1; node <= $1; node++)); do
        nodes+=' 4/4'
        node_conf RealMemory=1200 "n$node"
    done
    cluster "[${nodes# }]" || { show_cluster && return 1; }
    # Only exported variables pass from setup_file to the tests.
    declare -p CLUSTER ports controller log_start prefix real_nodes sockets threads scheduling sole_scheduler \
        site_lines cgroup_lines drawing drawn_topology node_{cores,free,settings,gpus} |
        sed 's/^declare /&-g /' >"$BATS_FILE_TMPDIR/cluster"
}

setup() {
    # shellcheck source=/dev/null
    source "$BATS_FILE_TMPDIR/cluster"
    cd "$CLUSTER" || return
}

teardown() {
    [[ -n ${BATS_TEST_COMPLETED-}${BATS_TEST_SKIPPED-} ]] || show_cluster
    cancel_all
    nodes_are_up
}

teardown_file() {
    [[ -n ${CLUSTER-} ]] || return 0
    stop_daemons
    cd / && rm -rf "$CLUSTER"
    # The next file's nodes have the same names.
    find /sys/fs/cgroup/system.slice -mindepth 1 -depth -type d -delete
}
