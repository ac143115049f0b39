#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Input past a limit is refused, within a cap on memory and processor time.
# shellcheck disable=SC2154 # bats sets output.

load harness

# refuses PART ARGUMENT...
refuses() {
    run -1 prlimit --as=$((512 << 20)) --cpu=10 "$ESPALIER_PREFIX/bin/espalier" "${@:2}"
    contains "$output" "$1"
    between 1 "${#output}" 4000
}

repeated() { python3 -c 'import sys; print(sys.argv[1] * int(sys.argv[2]), end="")' "$@"; }

@test "a policy that is too large, too deep, or grows by its aliases" {
    repeated $'# nothing\n' 200000 >large.yaml
    refuses MiB check --config large.yaml
    { echo -n 'placement: ' && repeated '[' 500000; } >deep.yaml
    refuses deep check --config deep.yaml
    echo 'a0: &a0 [x, x, x, x, x, x, x, x, x]' >aliases.yaml
    for n in {1..12}; do echo "a$n: &a$n [$(repeated "*a$((n - 1)), " 9) x]"; done >>aliases.yaml
    refuses alias check --config aliases.yaml
    echo 'pools: &self [*self]' >cycle.yaml
    refuses alias check --config cycle.yaml
}

@test "a topology.conf that is too large, expands too far, or includes itself" {
    truncate -s 300M large.conf
    refuses '256 MiB' check --topology large.conf
    echo 'SwitchName=s Nodes=n[1-60000]x[1-60000]' >product.conf
    refuses 1000000 map --topology product.conf
    seq 70000 | sed 's/.*/SwitchName=s& Nodes=n&/' >switches.conf
    refuses 65535 check --topology switches.conf
    seq -f 'SwitchName=s%g Nodes=n[1-60000]' 900 >repeats.conf
    refuses 4000000 check --topology repeats.conf
    echo 'Include self.conf' >self.conf
    refuses 'includes itself' check --topology self.conf
}

@test "a topology.yaml or slurm.conf that is too large or too deep, or expands too far" {
    repeated $'# nothing\n' 2000000 >large.yaml
    refuses '16 MiB' check --topology large.yaml
    repeated '[' 500000 >deep.yaml
    refuses 'not YAML' check --topology deep.yaml
    { echo "- &t {topology: t, tree: {switches: [{switch: s, nodes: 'n[1-60000]x[1-99]'}]}}" &&
        repeated $'- *t\n' 9000; } >aliases.yaml
    refuses 1000000 map --topology aliases.yaml
    echo 'NodeName=n[1-60000]x[1-60000]' >slurm.conf
    refuses 'more than 1000000 nodes' check
    echo 'Include slurm.conf' >slurm.conf
    refuses 'includes itself' check
}

@test "a dump of ibnetdiscover that is too large, or endless" {
    truncate -s 300M large.txt
    refuses '256 MiB' import ibnetdiscover large.txt
    refuses binary import ibnetdiscover /dev/zero
}

@test "job options that are too long, or expand too far" {
    cluster '[8 8]'
    long=$(repeated x 100000)
    for option in span core-pool among whole-nodes mpi-stack on-oom mem-warn; do
        refused "--$option=$long"
        contains "$output" espalier
    done
    prlimit --pid "$(<slurmctld.pid)" --cpu=20
    refused '--among=n[1-60000]x[1-60000]'
    contains "$output" espalier among
    lands_on '[8 8]' -n16
}
