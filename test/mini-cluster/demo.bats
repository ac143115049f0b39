#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2154 # bats and the helpers set the variables.
# bats file_tags=slow

load helpers

setup() { name_cluster; }

@test "the demo draws each job twice, placed better by Espalier, and leaves nothing behind" {
    run -0 --separate-stderr cluster demo --slurm "$slurm" 3>&-
    [[ $output =~ stock\ Slurm\ $slurm\ +Espalier ]]
    # One line for each job: level, leaves and nodes under stock Slurm, then under Espalier.
    mapfile -t verdicts < <(grep '^  level' <<<"$output" | tr -dc '0-9\n')
    equal "${#verdicts[@]}" "$(grep -c '^\$ srun' <<<"$output")"
    ((${#verdicts[@]} >= 3))
    for verdict in "${verdicts[@]}"; do
        equal "${#verdict}" 6
        ((${verdict:3} < ${verdict:0:3}))
    done
    equal "$(belongings)" ''
}

has_a_node() { contains "$(belongings)" .n1; }

@test "Ctrl-C in the demo leaves nothing behind" {
    # As a terminal does it: the signal goes to a process group of the command's own.
    # Tests that were started in the background would pass it on as ignored.
    set -m
    env --default-signal=INT "$repo/docker/cluster" demo --slurm "$slurm" </dev/null 3>&- &
    demo=$!
    set +m
    eventually has_a_node
    kill -INT -- "-$demo"
    status=0
    wait "$demo" || status=$?
    equal "$status" 130
    equal "$(belongings)" ''
}
