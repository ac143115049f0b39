#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# topology.yaml, which gives each partition a topology of its own.
# shellcheck disable=SC2154 # The harness sets job.

load harness

# Partition all has the leaves n[1-2] and n[3-4], and crossed has n[1,3] and n[2,4].
setup() {
    harness_setup
    slurm_is_at_least 25.05 || skip "this Slurm has no topology.yaml"
    no_topology
    for name in crossed blocks plain; do partition "$name" "Topology=$name"; done
    cat >topology.yaml <<'END'
- topology: crossed
  cluster_default: false
  tree:
    switches: [{switch: U, children: "X,Z"}, {switch: X, nodes: "n[1,3]"}, {switch: Z, nodes: "n[2,4]"}]
- topology: blocks
  cluster_default: false
  block:
    block_sizes: [2]
    blocks: [{block: b1, nodes: "n[1,4]"}, {block: b2, nodes: "n[2,3]"}]
- topology: plain
  cluster_default: false
  flat: true
- topology: paired
  cluster_default: true
  tree:
    switches: [{switch: T, children: "A,B"}, {switch: A, nodes: "n[1-2]"}, {switch: B, nodes: "n[3-4]"}]
END
}

@test "each partition's jobs are placed in its own tree" {
    cluster '[8 0][8 8]'
    lands_on '[0 0][1 1]' -N2 --span=leaf
    contains "$(espalier place -N2 -p crossed)" 'n[1,3]' 'leaf X'
    allocate -N2 -p crossed --span=leaf
    runs_on "$job" '[1 0][1 0]'
    eventually comment_has "$job" '(leaf X)'
    contains "$(espalier explain "$job")" 'leaf X'
    run -0 espalier check
}

@test "a job in a topology of another kind is left to Slurm, and takes no span" {
    places_as_stock '[8 4][8 8]' '-N2 -p blocks' '-n12 -p blocks --exclusive' '-n6 -p plain'
    refused_with topology -N2 -p blocks --span=leaf
}

@test "pools hold in a topology of another kind" {
    pools 'name: special, cores: 1, partitions: [plain]'
    cluster '[8 8][8 8]'
    lands_on '[7 0][0 7]' -p blocks -w n1,n4 --exclusive
}

@test "a node that is moved to another leaf counts there" {
    cluster '[8 0][8 0]'
    submit -N2 --span=leaf
    stays_pending "$job"
    scontrol update NodeName=n3 Topology=paired:A
    runs_on "$job" '[1 0][1 0]'
}

@test "a span is judged by the leaves as they are after a move" {
    cluster '[8 8][8 8]'
    refused_with leaf -N3 --span=leaf
    scontrol update NodeName=n3 Topology=paired:A
    lands_on '[1 1][1 0]' -N3 --span=leaf
}
