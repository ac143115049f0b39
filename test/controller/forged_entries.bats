#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The controller trusts nothing that a client sends.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a forged entry does reach the job when Espalier is not there" {
    use_stock
    printf '#!/bin/sh\nenv >%s\nexec sleep infinity\n' "$CLUSTER/seen" >prolog
    chmod +x prolog
    conf "PrologSlurmctld=$CLUSTER/prolog"
    cluster '[8]'
    forging ESPALIER_JOB 'v1 span=none' submit
    eventually grep 'ESPALIER_JOB=v1 span=none$' seen
}

@test "a forged record does not lift the site's default span" {
    policy 'placement: {default_span: leaf}'
    cluster '[8 0][8 0]'
    forging ESPALIER_JOB 'v1 span=none' submit -N2
    stays_pending "$job"
}

@test "a forged record does not backdate a wait" {
    cluster '[8 0][8 0]'
    forging ESPALIER_JOB 'v1 span=1@600 since=1000' submit -N2 --span=leaf@10
    stays_pending "$job"
}

@test "a forged record does not get a span past the checks at submission" {
    cluster '[8 8][8 0]'
    forging ESPALIER_JOB 'v1 span=1' submit -N3
    runs_on "$job" '[1 1][1 0]'
}

@test "a record that makes no sense is dropped" {
    cluster '[8 0][8 8]'
    forging ESPALIER_JOB 'v999 %s%n span=' submit -N2
    runs_on "$job" '[0 0][1 1]'
}

@test "the controller checks a span that no client has checked" {
    cluster '[8 8][8 8]'
    forging _SLURM_SPANK_OPTION_espalier_span 'leaf@%s%n' refused
    contains "$output" espalier '%s%n'
}
