#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A seeded random run. ESPALIER_SEED and ESPALIER_STEPS give another, or a longer one.
# bats file_tags=slow

load harness

@test "pools hold after each of a thousand random submissions, cancellations and updates" {
    local churn=$BATS_TEST_DIRNAME/pool_churn/churn.py
    three_partitions
    partition three PriorityTier=2 OverSubscribe=YES:2
    partition shared OverSubscribe=YES:2
    partition mpi
    conf AllowSpecResourcesUsage=yes DefMemPerCPU=200 MinJobAge=2
    sockets_per_node 2
    node_conf ThreadsPerCore=2 n2 n5 n8
    policy "$(python3 -B "$churn" policy)"
    cluster '([8 8 12][16 8])([8 24 12])'
    python3 -B "$churn" run "${ESPALIER_SEED:-1}" "${ESPALIER_STEPS:-1000}"
}
