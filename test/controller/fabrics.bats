#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Fabrics that are not one clean tree.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a job stays within one of two separate fabrics" {
    cluster '[8 8][8 0]|[8 8][8 8]'
    lands_on '[0 0][0 0]|[1 1][1 1]' -N4
}

@test "a job waits rather than straddle two fabrics" {
    cluster '[8 8][8 0]|[8 8][8 0]'
    submit -N4
    stays_pending "$job"
    vacate n8
    runs_on "$job" '[0 0][0 0]|[1 1][1 1]'
}

@test "a job larger than every fabric is refused with the size of the largest" {
    cluster '[8 8][8 8]|[8 8][8 8]'
    refused -N6
    contains "$output" 'espalier: 6 nodes do not fit in one fabric' 'has 4 nodes'
}

@test "a job that only the second fabric can hold in CPUs starts there" {
    cluster '[8 8][1 0]|[4/4 16]'
    lands_on '[0 0][0 0]|[4 16]' -n20
}

@test "rails count as one leaf" {
    two_rails
    cluster '[8 8 8][8 0 0][8 8 0]'
    lands_on '[+ + +][0 0 0][+ + 0]' -n33
    lands_on '[8 8 8][0 0 0][0 0 0]' -N3 --exclusive
}

@test "spines over the same leaves count as one switch" {
    topology 'SwitchName=A Nodes=n[1-2]' 'SwitchName=B Nodes=n[3-4]' \
        'SwitchName=C Nodes=n[5-6]' 'SwitchName=D Nodes=n[7-8]' \
        SwitchName=L{1,2,3}' Switches=A,B' SwitchName=K{1,2}' Switches=C,D' \
        SwitchName=T{1,2}' Switches=L[1-3],K[1-2]'
    cluster '([8 0][8 0])([8 8][8 0])'
    lands_on '([0 0][0 0])([8 8][8 0])' -N3 --exclusive
    lands_on '([8 0][8 0])([8 8][8 0])' -N5 --exclusive
}

@test "where groups overlap in part, the level is still the lowest" {
    topology 'SwitchName=A Nodes=n[1-2]' 'SwitchName=B Nodes=n[3-4]' 'SwitchName=C Nodes=n[5-6]' \
        'SwitchName=L Switches=A,B' 'SwitchName=K Switches=B,C' 'SwitchName=T Switches=L,K'
    cluster '[8 0][8 8][8 8]'
    lands_on '[0 0][8 8][8 8]' -N4 --exclusive
}

@test "a leaf that hangs directly on the top switch is still level 1" {
    cluster '([8 0][8 0])[8 8]'
    lands_on '([0 0][0 0])[8 8]' -N2 --exclusive
}

@test "a shallow group is preferred to a deeper one" {
    cluster '(([8 0][8 0])[8 0])([8 0][8 0][8 0])'
    lands_on '(([0 0][0 0])[0 0])([8 0][8 0][8 0])' -N3 --exclusive
}

@test "a node that is on no switch does not disturb the others" {
    topology 'SwitchName=A Nodes=n[2-3]' 'SwitchName=B Nodes=n[4-5]' 'SwitchName=T Switches=A,B'
    cluster '8 [8 0][8 8]'
    lands_on '0 [0 0][8 8]' -N2 --exclusive
}
