#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Seeded random jobs under stock Slurm and Espalier. ESPALIER_SEED and ESPALIER_JOBS give others, or more.

compare() {
    PATH=$PATH:/usr/sbin PYTHONPATH=$BATS_TEST_DIRNAME/../bench \
        python3 -B "$BATS_TEST_DIRNAME/differential/compare.py" "${ESPALIER_SEED:-1}" "$@" 3>&-
}

@test "Espalier starts what stock Slurm starts, with what was asked for, and never higher in the tree" {
    compare "${ESPALIER_JOBS:-300}" ''
}

@test "with mode off or observe, every job gets the same as under stock Slurm" {
    compare "$((${ESPALIER_JOBS:-300} / 6))" 'mode: off'
    compare "$((${ESPALIER_JOBS:-300} / 6))" 'mode: observe'
}
