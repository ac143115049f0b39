#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# With routing by topology, threads that hold no lock read the table of switches.
# bats file_tags=slow

load harness

@test "the controller places jobs while messages are routed through the tree" {
    with_slurmd
    if slurm_is_at_least 23.11; then conf TopologyParam=RouteTree; else conf RoutePlugin=route/topology; fi
    cluster '[8 8][8 8]'
    for _ in {1..120}; do
        timeout 20 sbatch -Q -N2 -o /dev/null --wrap=true
    done
    PATIENCE=120 eventually queue_is_empty
    controller_answers
    lands_on '[1 1][0 0]' -N2
}
