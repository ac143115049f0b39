#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Reading espalier.yaml, and what happens when it is broken, missing or empty.
# shellcheck disable=SC2154 # The harness sets job.

load harness

# Under this policy the job below cannot start; with none it can.
good_policy() { policy 'placement:' '  default_span: leaf'; }
broken_policy() { policy 'mode: active' 'placement:' '  defualt_span: none'; }
scattered='[8 0][8 0]'
policy_holds() { declines -N2; }
no_policy_holds() { lands_on '[1 0][1 0]' -N2; }

@test "a misspelt key stops a first start, with the line and the nearest key" {
    broken_policy
    prepare_cluster "$scattered"
    controller_refuses_to_start
    logged espalier.yaml:3: defualt_span default_span
}

@test "a file that is not YAML stops a first start, with the line" {
    policy 'mode: active' 'placement: ]'
    prepare_cluster "$scattered"
    controller_refuses_to_start
    logged espalier.yaml:2:
}

@test "a partition that does not exist stops a first start, with the nearest name" {
    policy 'placement:' '  partitions:' '    serail: {enabled: false}'
    partition serial
    prepare_cluster "$scattered"
    controller_refuses_to_start
    logged espalier.yaml:3: serail serial
}

@test "with no policy there is nothing to complain of" {
    cluster "$scattered"
    no_policy_holds
    run -1 grep -E 'error: .*espalier:' slurmctld.log
}

@test "a policy is read at reconfiguration, not before, and is saved" {
    with_slurmd
    cluster "$scattered"
    good_policy
    no_policy_holds
    reconfigure
    policy_holds
    cmp espalier.yaml state/espalier.yaml.saved
}

@test "a changed policy reaches jobs that are already queued" {
    with_slurmd
    good_policy
    cluster "$scattered"
    submit -N2
    stays_pending "$job"
    policy 'placement: {default_span: none}'
    reconfigure
    runs_on "$job" '[1 0][1 0]'
}

@test "an update of a node or partition does not read the policy" {
    cluster "$scattered"
    good_policy
    scontrol update PartitionName=all MaxTime=600
    scontrol update NodeName=n1 Weight=1
    no_policy_holds
}

@test "a broken policy gives way to the saved copy at reconfiguration and restart" {
    with_slurmd
    good_policy
    cluster "$scattered"
    broken_policy
    for reload in reconfigure restart_controller; do
        "$reload"
        eventually logged error espalier.yaml:3:
        policy_holds
    done
}

@test "a missing policy gives way to the saved copy at reconfiguration and restart" {
    with_slurmd
    good_policy
    cluster "$scattered"
    rm espalier.yaml
    for reload in reconfigure restart_controller; do
        "$reload"
        eventually logged error espalier.yaml
        policy_holds
    done
}

@test "an empty file drops the policy for good" {
    with_slurmd
    good_policy
    cluster "$scattered"
    : >espalier.yaml
    reconfigure
    no_policy_holds
    rm espalier.yaml
    restart_controller
    no_policy_holds
}

@test "a first policy that is broken does not take a running controller down" {
    with_slurmd
    cluster "$scattered"
    broken_policy
    reconfigure
    eventually logged error espalier.yaml:3:
    no_policy_holds
}
