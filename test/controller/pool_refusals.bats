#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Jobs that can never fit, and pools that cannot be.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "a job that can never fit beside or inside a pool is refused with the numbers" {
    seven_and_one 'memory: 1500M'
    cluster '[8 8]'
    refused_with '8 7 special' -p two -N1 -c8
    refused_with '8 7 special' -p two --ntasks-per-node=8
    refused_with '8 7 special' -p two --mincpus=8
    refused_with '8 7 special' -p two -N1 -n8 --exclusive
    refused_with '15 14 special' -p two -n15
    refused_with special -p two -n3 -c4
    refused_with '7000 6500 special' -p two --mem=7000
    refused_with special -p two -N1 -n7 --mem-per-cpu=1000
    refused_with '2 1 special' -p one -c2
    refused_with '3 2 special' -p one -n3
    refused_with '1600 1500 special' -p one --mem=1600
    for command in salloc srun; do
        run -1 timeout 60 "$command" -p two -N1 -c8 true
        mentions "$output" 8 7 special
    done

    lands_on '[7 7]' -p two -n14 --mem=6500
    lands_on '[1 1]' -p one -N1-4 --mem=1500
    lands_on '[1 0]' -p one -w n1 -n4 --overcommit
}

@test "a job is not refused while some node could take it" {
    seven_and_one 'nodes: n1'
    cluster '[8 8]'
    scontrol update NodeName=n2 State=DRAIN Reason=repair
    submit -p two -c8
    stays_pending "$job"
    scontrol update NodeName=n2 State=RESUME
    cancel "$job"
    refused_with '8 7' -p two -c8 -x n2
    refused_with special -p one -w n2
    refused_with special -p one -N2
}

# impossible LINE 'WORD...' KEY...: a pool with these keys, from line 3 on, stops a first start.
impossible() {
    local words keys=("${@:3}")
    read -ra words <<<"$2"
    policy pools: '  - name: special' "${keys[@]/#/    }"
    controller_refuses_to_start
    mentions "$(controller_log | grep -E "espalier.yaml:$1:")" "${words[@]}" || fail "for: ${keys[*]}"
}

@test "a pool that cannot be stops a first start, with the line and the cause" {
    partition one
    prepare_cluster '[8 12]'
    impossible 3 '8 n1' 'cores: 8' 'partitions: [one]'
    impossible 3 '9 8 n1' 'cores: 9' 'partitions: [one]'
    impossible 4 n1 'cores: 1' 'memory: 9G' 'partitions: [one]'
    impossible 4 'onw one' 'cores: 1' 'partitions: [onw]'
    impossible 4 n3 'cores: 1' 'nodes: n[1-3]' 'partitions: [one]'
    impossible 4 'confined confine' 'cores: 1' 'confined: true' 'partitions: [one]'

    pools 'name: first, cores: 4, partitions: [one]' 'name: second, cores: 4, partitions: [all]'
    controller_refuses_to_start
    logged espalier.yaml:3: n1
}

@test "a pool without a selector takes every job, and the log warns of it" {
    pools 'name: everyone, cores: 2'
    cluster '[8]'
    logged 'pool everyone' 'no selector'
    refused_with '3 2' -c3
}
