#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Options that rule nodes in or out.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a required node draws the rest of the job to its leaf" {
    cluster '[8 8][8 8][8 8]'
    lands_on '[0 0][1 1][0 0]' -N2 -w n4
    lands_on '[0 0][0 0][+ +]' -n12 -w n5
}

@test "required nodes on two leaves are joined by no third leaf" {
    cluster '[8 8][8 8][8 8]'
    lands_on '[8 8][0 0][8 8]' -N4 -w n1,n6 --exclusive
}

@test "a required node whose leaf is full keeps the job in its group" {
    cluster '([8 8][8 8])([8 0][8 8])'
    lands_on '([0 0][0 0])([8 0][8 8])' -N3 -w n5 --exclusive
}

@test "excluded nodes do not count" {
    cluster '[8 8][8 8][8 8]'
    lands_on '[0 0][1 1][0 0]' -N2 -x n1,n6
}

@test "only nodes with the feature count" {
    node_conf Features=fast n1 n3 n5 n6
    cluster '[8 8][8 8][8 8]'
    lands_on '[0 0][0 0][1 1]' -N2 -C fast
}

@test "with a|b the features may mix on one leaf" {
    node_conf Features=a n1 n5
    node_conf Features=b n3 n6
    cluster '[8 8][8 8][8 8]'
    lands_on '[0 0][0 0][1 1]' -N2 -C 'a|b'
}

@test "with [a|b] the job is on one leaf and has one feature" {
    node_conf Features=a n1 n3 n4
    node_conf Features=b n2 n5 n6
    cluster '[8 8][8 8][8 8]'
    allocate -N2 -C '[a|b]'
    runs_on "$job" '[0 0][1 1][0 0]' '[0 0][0 0][1 1]'
}

@test "a counted feature draws the rest of the job to its leaf" {
    node_conf Features=big n4
    cluster '[8 8][8 8][8 8]'
    lands_on '[0 0][1 1][0 0]' -N2 -C 'big*1'
}

@test "--switches holds a job back until so few leaves are enough" {
    cluster '[8 8 0 0][8 8 0 0]'
    lands_on '[8 8 0 0][8 8 0 0]' -N4 --exclusive --switches=2@5
    submit -N4 --exclusive --switches=1@5
    stays_pending "$job"
    vacate n7 n8
    runs_on "$job" '[0 0 0 0][8 8 8 8]'
}

@test "--switches lapses after its wait" {
    cluster '[8 8 0 0][8 8 0 0]'
    submit -N4 --exclusive --switches=1@0:03
    runs_on "$job" '[8 8 0 0][8 8 0 0]'
    at_least "$(time_of "$job" StartTime)" $(($(time_of "$job" SubmitTime) + 3))
}

@test "--switches counts rails as one leaf" {
    two_rails
    cluster '[8 8 8][8 0 0][8 8 0]'
    lands_on '[8 8 8][0 0 0][0 0 0]' -N3 --exclusive --switches=1@5
    declines -N4 --exclusive --switches=1@5
}

@test "nodes reserved for others do not count" {
    cluster '[8 8][8 8][8 8]'
    scontrol create reservation Reservation=r Nodes=n1,n6 Users=root StartTime=now Duration=600
    lands_on '[0 0][1 1][0 0]' -N2
}

@test "a job in a reservation is placed well within it" {
    cluster '[8 8][8 8][8 8]'
    scontrol create reservation Reservation=r Nodes=n1,n3,n5,n6 Users=root StartTime=now Duration=600
    lands_on '[0 0][0 0][1 1]' -N2 --reservation=r
}

@test "of a choice of features, a job gets the one that lies lowest" {
    node_conf Features=ib n1 n3
    node_conf Features=eth,new n5 n6
    node_conf Features=eth n2 n4
    cluster '[8 8][8 8][8 8]'
    lands_on '[0 0][0 0][1 1]' -N2 -C '[ib|eth]'
    lands_on '[0 0][0 0][1 1]' -N2 -C '[ib|(eth&new)]'
    lands_on '[0 0][0 0][1 1]' -N2 -C '[ib|eth]' --span=best
    lands_on '[1 0][1 0][0 0]' -N2 -C '[ib|eth]' -w n1
    allocate -w n5 -c8
    lands_on '[1 0][1 0][0 0]' -N2 -C '[ib|eth]'
    declines -N2 -C '[ib|eth]' --span=best
}
