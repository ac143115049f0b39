#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# srun sends any SLURM_SPANK_NAME in its environment to the controller as the entry NAME.
# shellcheck disable=SC2154 # The harness sets job.

load harness

queued() { [[ -n $(squeue -h --name=forged) ]]; }

# forge NAME=VALUE OPTION...
forge() {
    keep srun env "SLURM_SPANK_$1" srun --job-name=forged "${@:2}" true
    eventually queued
    job=$(squeue -h -o %i --name=forged)
}

@test "a forged record does not lift the site's default span" {
    policy 'placement: {default_span: leaf}'
    cluster '[8 0][8 0]'
    forge 'ESPALIER_JOB=v1 span=none' -N2
    stays_pending "$job"
}

@test "a forged record does not backdate a wait" {
    cluster '[8 0][8 0]'
    forge 'ESPALIER_JOB=v1 span=1@600 since=1000' -N2 --span=leaf@10
    stays_pending "$job"
}

@test "a forged record does not get a span past the checks at submission" {
    cluster '[8 8][8 0]'
    forge 'ESPALIER_JOB=v1 span=1' -N3
    runs_on "$job" '[1 1][1 0]'
}

@test "a record that makes no sense is dropped" {
    cluster '[8 0][8 8]'
    forge 'ESPALIER_JOB=v999 %s%n span=' -N2
    runs_on "$job" '[0 0][1 1]'
}

@test "the controller checks a span that no client has checked" {
    cluster '[8 8][8 8]'
    # This client has a configuration of its own, without Espalier's options.
    mkdir client
    cp slurm.conf client/
    run -1 env SLURM_CONF="$CLUSTER/client/slurm.conf" \
        'SLURM_SPANK__SLURM_SPANK_OPTION_espalier_span=leaf@%s%n' timeout 60 srun true
    contains "$output" espalier '%s%n'
}
