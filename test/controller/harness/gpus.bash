# SPDX-License-Identifier: GPL-2.0-or-later
# Sites whose GPUs own cores.
# shellcheck disable=SC2154 # The files of the harness share their variables.

# socket_gpus TYPE SOCKET-SIZE NODE...: four on each, two on each of two sockets. On real nodes.
socket_gpus() {
    local node
    with_slurmd
    sockets_per_node 2
    conf GresTypes=gpu
    touch "$CLUSTER"/gpu{0..3}
    node_conf "Gres=gpu:$1:4" "${@:3}"
    for node in "${@:3}"; do
        echo "NodeName=$node Name=gpu Type=$1 File=$CLUSTER/gpu[0-1] Cores=0-$(($2 - 1))"
        echo "NodeName=$node Name=gpu Type=$1 File=$CLUSTER/gpu[2-3] Cores=$2-$((2 * $2 - 1))"
    done >>"$CLUSTER/gres.conf"
}

# feeding DRAWING ['KEY: VALUE, ...']: nodes of 12 cores, whose four GPUs own 2 cores and 2000 MB each.
# Cores 0, 1, 6 and 7 and 4000 MB are the rest.
feeding() {
    local nodes
    read_drawing "$1"
    nodes=("${!node_cores[@]}")
    socket_gpus a100 6 "${nodes[@]/#/n}"
    pools "name: feed, cores_per_gpu: 2, memory_per_gpu: 2000${2:+, $2}"
    cluster "$1"
}

# gpus_of JOB: the numbers of its GPUs, node by node.
gpus_of() { scontrol -d show job "$1" | sed -n 's/^ *Nodes=.*IDX:\([^)]*\).*/\1/p' | xargs; }

# idle_gpus_can_be_used COUNT [OPTION...]: so many jobs for a GPU and all its share start at once.
idle_gpus_can_be_used() {
    local ids=()
    while ((${#ids[@]} < $1)); do
        allocate --gres=gpu:1 -c2 --mem=2000 "${@:2}" || return
        ids+=("$job")
    done
    cancel "${ids[@]}"
}
