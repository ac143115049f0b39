#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Random jobs on the fabrics of real sites, from $ESPALIER_DATA/topology-conf/*.conf.
# shellcheck disable=SC2154 # The harness sets job.

load harness

fabric() { python3 -IS "$HARNESS/fabric.py" "$1" "$CLUSTER/topology.conf" "${ESPALIER_SEED:-1}"; }

# Fails if the controller does not accept the topology.
start_on_fabric() {
    export SLURM_CONF=$CLUSTER/slurm.conf
    prepare_cluster ''
    PATIENCE=300 launch_controller # stock Slurm too takes a minute over thousands of nodes on a busy host
    controller_lives || return
    # Reading thousands of nodes would take every command a second.
    grep -vE '^(Include|PartitionName)' slurm.conf >client.conf
    export SLURM_CONF=$CLUSTER/client.conf
}

# Prints the level that each job gets, or "declined".
levels() {
    local words
    while read -ra words; do allocate "${words[@]}"; done < <(fabric load)
    while read -ra words; do
        if try_to_allocate "${words[@]}"; then
            squeue -h -j "$job" -o %N
            cancel "$job"
        else
            echo declined
        fi
    done <options >placements
    fabric levels <placements
}

# bats test_tags=slow
@test "no job gets a higher level than under stock Slurm, or is declined where that places it" {
    [[ -n ${ESPALIER_DATA-} ]] || skip "ESPALIER_DATA does not name a folder with topology-conf/*.conf"
    conf "Include $CLUSTER/nodes.conf"
    compared=0
    for file in "$ESPALIER_DATA"/topology-conf/*.conf; do
        cp "$file" topology.conf
        fabric nodes >nodes.conf
        use_stock
        if ! start_on_fabric; then
            echo "# ${file##*/}: Slurm does not accept it as a tree" >&3
            stop_daemons
            continue
        fi
        fabric requests >options
        levels >stock
        stop_daemons

        use_espalier "$ESPALIER_PREFIX"
        start_on_fabric
        levels >espalier
        controller_answers
        stop_daemons

        paste stock espalier options >table
        worse=$(awk '$1 != "declined" && ($2 == "declined" || $2 > $1)' table)
        [[ -z $worse ]] || fail "${file##*/}: stock's level, Espalier's, request" "$worse"
        compared=$((compared + $(grep -c '^[0-9]' table)))
    done
    at_least "$compared" 1
}
