#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Seeded random jobs under stock Slurm and Espalier. ESPALIER_SEED and ESPALIER_JOBS give others, or more.
# bats file_tags=slow

# compare WORLD PERCENT [POLICY]: with that share of the jobs.
compare() {
    run env "PATH=$PATH:/usr/sbin" "PYTHONPATH=$BATS_TEST_DIRNAME/../bench" python3 -B \
        "$BATS_TEST_DIRNAME/differential/compare.py" "$1" "${ESPALIER_SEED:-1}" "$((${ESPALIER_JOBS:-200} * $2 / 100))" "${3-}" 3>&-
    echo "# ${output##*$'\n'}" >&3
    ((status == 0))
}

@test "as stock Slurm or better: GPUs, features, licences, threads and ranges" { compare plain 34; }
@test "as stock Slurm or better: rarer options" { compare rare 12; }
@test "as stock Slurm or better: node weights" { compare weights 10; }
@test "as stock Slurm or better: advance reservations" { compare reservations 16; }
@test "as stock Slurm or better: gang scheduling" { compare gang 12; }
@test "as stock Slurm or better: preemption" { compare preemption 6; }
@test "as stock Slurm or better: powered-down and dynamic nodes" { compare cloud 4; }
@test "as stock Slurm or better: arrays" { compare arrays 4; }
@test "as stock Slurm or better: heterogeneous jobs" { compare heterogeneous 2; }

@test "as stock Slurm or better, and no pool broken: sites drawn at random" {
    type slurmdbd mariadbd >/dev/null 2>&1 || skip "needs slurmdbd and MariaDB, which docker/toolbox has"
    # Only the stage that the seed decides: in the others, the schedulers' timing draws the jobs too.
    PATH=$PATH:/usr/sbin python3 -B "$BATS_TEST_DIRNAME/sites/main.py" --sites 10 --cover 1 --jobs 40 \
        --steps 0 --stream 0 3>&-
}

@test "no GPU is stranded and no loan is unbounded: sites drawn at random" {
    type slurmdbd mariadbd >/dev/null 2>&1 || skip "needs slurmdbd and MariaDB, which docker/toolbox has"
    PATH=$PATH:/usr/sbin python3 -B "$BATS_TEST_DIRNAME/sites/main.py" --shares --sites 4 --steps 15 3>&-
}

@test "with mode off or observe, every job gets the same as under stock Slurm" {
    for mode in off observe; do
        compare plain 6 "mode: $mode"
        compare reservations 2 "mode: $mode"
        compare gang 2 "mode: $mode"
        compare preemption 1 "mode: $mode"
    done
}
