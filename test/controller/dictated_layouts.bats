#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Where the job or the site dictates the layout, stock Slurm places the job.
# shellcheck disable=SC2154 # The harness sets job.

load harness

busy='([8 8][8 2][8 8])([8 8][4 0][8 1])'

@test "--contiguous is placed as stock Slurm does" {
    places_as_stock "$busy" '--contiguous -N4' '--contiguous -N3 --exclusive' '--contiguous -n20'
}

@test "--spread-job is placed as stock Slurm does" {
    places_as_stock "$busy" '--spread-job -n8' '--spread-job -N4 --exclusive'
}

@test "an arbitrary distribution is placed as stock Slurm does" {
    places_as_stock "$busy" '--distribution=arbitrary -n3 -w n9,n1,n7'
}

@test "a partition with LLN is placed as stock Slurm does" {
    partition all Default=YES LLN=YES
    places_as_stock "$busy" -n8 '-N4 --exclusive'
}

@test "a cluster with CR_LLN is placed as stock Slurm does" {
    conf SelectTypeParameters=CR_Core_Memory,CR_LLN
    places_as_stock "$busy" -n8 '-N4 --exclusive'
}

@test "a cluster with TopoOptional is placed as stock Slurm does" {
    conf TopologyParam=TopoOptional
    places_as_stock "$busy" -n20 '-N4 --exclusive'
}
