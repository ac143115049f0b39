#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Spans that the site sets or limits.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a default span holds a job that asked for none" {
    policy 'placement: {default_span: leaf}'
    cluster '[8 0][8 0]'
    submit -N2
    stays_pending "$job"
    comment_has "$job" 'waiting for level 1 (leaf)'
    vacate n4
    runs_on "$job" '[0 0][1 1]'
}

@test "a job's own span, or none, replaces the default" {
    policy 'placement: {default_span: leaf}'
    cluster '[8 0][8 0]'
    declines -N2
    lands_on '[1 0][1 0]' -N2 --span=none
    lands_on '[1 0][1 0]' -N2 --span=2
}

@test "a default span lapses after its wait" {
    policy 'placement: {default_span: "best@0:03"}'
    cluster '[8 0][8 0]'
    submit -N2
    runs_on "$job" '[1 0][1 0]'
    at_least "$(time_of "$job" StartTime)" $(($(time_of "$job" SubmitTime) + 3))
}

@test "a job too large for a default span with a wait is accepted and runs" {
    policy 'placement: {default_span: "leaf@0:02"}'
    cluster '[8 8][8 0]'
    submit -N3
    runs_on "$job" '[1 1][1 0]'
}

wait_is_capped() {
    policy 'placement: {max_wait: "0:03"}'
    cluster '[8 0][8 0]'
    submit -N2 "$1"
    runs_on "$job" '[1 0][1 0]'
    at_least "$(time_of "$job" StartTime)" $(($(time_of "$job" SubmitTime) + 3))
}

@test "max_wait caps a longer wait" { wait_is_capped --span=leaf@1:00:00; }
@test "max_wait caps a span that has no wait" { wait_is_capped --span=leaf; }

@test "a partition's default span replaces the site's" {
    policy 'placement:' '  default_span: leaf' '  partitions:' '    loose: {default_span: none}'
    partition loose
    cluster '[8 0][8 0]'
    declines -N2
    lands_on '[1 0][1 0]' -N2 -p loose
}

@test "a partition's max_wait holds only there" {
    policy 'placement: {partitions: {short: {max_wait: "0:01"}}}'
    partition short 'Nodes=n[1-4]'
    partition long 'Nodes=n[5-8]'
    cluster '[8 0][8 0][8 0][8 0]'
    submit -N2 -p long --span=leaf@60
    patient=$job
    submit -N2 -p short --span=leaf@60
    runs_on "$job" '[1 0][1 0][0 0][0 0]'
    stays_pending "$patient"
}

@test "a job in several partitions starts in the one whose rules allow it" {
    policy 'placement: {partitions: {tight: {default_span: leaf}}}'
    partition tight 'Nodes=n[1-4]' PriorityTier=2
    partition loose 'Nodes=n[5-8]'
    cluster '[8 0][8 0][8 0][8 0]'
    submit -N2 -p tight,loose
    runs_on "$job" '[0 0][0 0][1 0][1 0]'
    equal "$(field "$job" Partition)" loose
}

@test "a job in several partitions starts in the one that can meet its span" {
    partition first 'Nodes=n[1-4]' PriorityTier=2
    partition second 'Nodes=n[5-8]'
    cluster '[8 0][8 0][8 0][8 8]'
    submit -N2 -p first,second --span=leaf
    runs_on "$job" '[0 0][0 0][0 0][1 1]'
}

@test "a job moved to another partition follows that partition's default" {
    policy 'placement: {partitions: {tight: {default_span: leaf}}}'
    partition tight
    cluster '[8 0][8 0]'
    submit -N2 -p tight
    stays_pending "$job"
    # Slurm 24.11 at times answers this update with "Resource temporarily unavailable".
    eventually scontrol update JobId="$job" Partition=all
    runs_on "$job" '[1 0][1 0]'
}
