#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# espalier explain, update, place, pools and map on a running cluster.
# shellcheck disable=SC2154 # The harness and bats set the variables.

load harness

@test "a running job is compared with the best on an empty cluster" {
    cluster '([8 0][8 0])([8 8][0 0])'
    allocate -N2 --exclusive
    contains "$(espalier explain "$job")" 'n[5-6]: level 1 (leaf C), 1 leaf, 2 nodes' 'no better'
    cancel "$job"
    allocate -N2-3 --exclusive
    equal "$(espalier explain "$job" --json | json 'j["best_if_idle"]["node_count"]')" 3
    cancel "$job"
    allocate -N2 --exclusive
    allocate -n16
    equal "$(espalier explain "$job" --json | json 'j["placement"]["level"], j["best_if_idle"]["level"], j["is_best"]')" '(2, 1, False)'
}

@test "a pending job is told the option that starts it, and that does" {
    cluster '[8 8 0 0][8 8 0 0]'
    submit -N4 --exclusive --span=leaf
    stays_pending "$job"
    run -0 espalier explain "$job"
    contains "$output" 'waiting for level 1 (leaf)' 'n[1-2,5-6]: level 2' "espalier update $job --span=2"
    espalier update "$job" --span=2
    runs_on "$job" '[8 8 0 0][8 8 0 0]'
    comment_has "$job" '; --span=2'
    fails_in_one_line 1 'no longer pending' update "$job" --span=none
}

@test "other reasons for waiting have their own remedies" {
    cluster '[4 0]'
    submit --hold
    contains "$(espalier explain "$job")" "scontrol release $job"
    submit -n9
    contains "$(espalier explain "$job")" '9 CPUs do not fit' 'has 4 CPUs'
    cancel "$job"
    submit --among=n2 --whole-nodes
    contains "$(espalier explain "$job")" "espalier update $job --drop among,whole-nodes"
    espalier update "$job" --drop among,whole-nodes
    runs_on "$job" '[1 0]'
}

@test "an update keeps the job's place, is checked like a submission, and survives a restart" {
    with_slurmd
    cluster '[8 8][8 8]'
    scontrol update PartitionName=all State=DOWN
    submit -N3 --array=1-2
    before="$(field "$job" Priority) $(field "$job" SubmitTime)"
    fails_in_one_line 1 'the largest, A, has 2 nodes' update "$job" --span=leaf
    fails_in_one_line 1 "no node 'n9'" update "$job" --among=n9
    fails_in_one_line 1 ProctrackType update "$job" --on-oom=job
    fails_in_one_line 2 'span' update "$job" --span=leaf@soon
    espalier update "$job" --whole-nodes --among='n[2-4]'
    equal "$(field "$job" Priority) $(field "$job" SubmitTime)" "$before"
    restart_controller
    eventually comment_has "${job}_1" 'espalier: level 2' '--whole-nodes --among=n[2-4]'
    holds all '[0 8][8 8]'
}

@test "taking --whole-nodes away leaves the job's own --exclusive" {
    cluster '[7]'
    submit --exclusive --whole-nodes
    first=$job
    submit --exclusive
    espalier update "$job" --whole-nodes
    for each in "$first" "$job"; do espalier update "$each" --drop whole-nodes; done
    stays_pending "$job"
    vacate n1
    runs_on "$first" '[8]'
    cancel "$first"
    runs_on "$job" '[8]'
}

@test "arrays and heterogeneous jobs are named as in Slurm" {
    cluster '[8 8]'
    submit --array=1-4 --exclusive
    eventually holds all '[8 8]'
    scancel "${job}_1"
    espalier update "$job" --span=leaf
    contains "$(espalier explain "${job}_4")" PENDING 'waiting for level 1'
    fails_in_one_line 1 'there is no job' explain "${job}_9"
    submit -n1 : -n1
    fails_in_one_line 1 "such as $job+0" update "$job" --span=leaf
    espalier update "$job+1" --among=n2
    comment_has "$job+1" --among=n2
    lacks "$(comment_of "$job+0")" among
}

@test "an ordinary user changes and sees only what Slurm allows" {
    conf PrivateData=jobs
    cluster '[0 0]'
    submit --span=leaf
    own=$(as_nobody sbatch --parsable -D / -o /dev/null --wrap true)
    as_nobody espalier update "$own" --span=leaf@5
    contains "$(as_nobody espalier explain "$own")" 'waiting for level 1'
    for words in "explain $job" "update $job --span=none" "map --job $job"; do
        read -ra words <<<"$words"
        run -1 as_nobody espalier "${words[@]}"
        contains "$output" "there is no job $job that you may see"
    done
    conf '#PrivateData='
    reconfigure
    submit --span=leaf
    run -1 as_nobody espalier update "$job" --span=none
    contains "$output" "cannot change job $job"
    comment_has "$job" --span=leaf
}

@test "an ended job is explained from accounting, after the controller has forgotten it" {
    with_slurmd
    prepare_cluster '[8 8][8 8]'
    start_accounting
    start_controller
    stop_controller
    cp state/job_state no_jobs
    start_controller
    start_nodes
    submit -J bygone -n16 --mem=300M
    eventually accounting_has "$job" RUNNING
    # As the watcher ends a job; these nodes have no cgroups.
    as_watcher end_job "$job"
    eventually job_is "$job" OUT_OF_MEMORY
    contains "$(espalier explain "$job")" OUT_OF_MEMORY 'ran on     n[1-2]: level 1 (leaf A)'
    eventually accounting_has "$job" OUT_OF_MEMORY
    stop_controller
    cp no_jobs state/job_state
    start_controller
    run ! scontrol show job "$job"
    contains "$(espalier explain "$job")" '(bygone): OUT_OF_MEMORY' 'ran on     n[1-2]: level 1 (leaf A)' \
        'out of memory, with 300M on each node'
    fails_in_one_line 1 'there is no job 999' explain 999
}

accounting_has() { contains "$(sacct -X -P -j "$1" -o State)" "$2"; }

@test "place agrees with the controller, live and from the files" {
    seven_and_one
    gpus 2 n3 n4 n7
    node_conf Features=fast n4 n5 n6
    cluster '([8 12][16 8])([8 24][8 8])'
    allocate -p two -w n1,n6 --exclusive
    for options in -n1 -n20 '-n5 -c4' '-N3 --exclusive' '-N2-4 --whole-nodes --span=leaf' '-N2 -n20' '-n4 --mem-per-cpu=4G' \
        '-N2 --ntasks-per-node=7' '-N2 --gpus-per-node=2' -G5 '-N2 -C fast' '-n9 -w n8' '-n14 -x n3' '-n8 --among=n5|n7'; do
        read -ra words <<<"-p two $options"
        live=$(espalier place "${words[@]}" --json | json 'j["nodes"]')
        offline=$(espalier place "${words[@]}" --topology topology.conf --busy n1,n6 | cut -d : -f 1)
        allocate "${words[@]}"
        equal "$options: $live $offline" "$options: $(field "$job" NodeList) $(field "$job" NodeList)"
        cancel "$job"
    done
    fails_in_one_line 1 'the largest, A, has 2 nodes' place -N3 --span=leaf
    contains "$(espalier place -p two -N8)" 'It would wait until'
}

@test "pools shows each pool's size and use" {
    seven_and_one 'memory: 500M'
    cluster '[8 8 12]'
    allocate -p one -N2
    allocate -p two -n5
    contains "$(espalier pools)" 'special: 2 of 3 CPUs in use, 1500M of memory, on 3 nodes; for partitions one'
    cpu=$(holdings | awk '$2 == "one" { print $5; exit }')
    equal "$(espalier pools --json | json 'j["pools"][0]["shares"][0]["cores"]')" "[$cpu]"
}

@test "the map shows load, pools and a job, and a job's name stays text" {
    seven_and_one
    cluster '([4 8][8 8])([8 8][8 8])'
    scontrol update NodeName=n8 State=DRAIN Reason=test
    allocate -p two -w n3 -c2 -J $'<a href="x">&\e[31m'
    run -0 espalier map --job "$job"
    matches "$output" 'n1 +xxxx\.\.\.p +4/8'
    matches "$output" 'n3 +##\.{5}p +2/8'
    matches "$output" 'n8 +!{8} +0/8 CPUs, out of service'
    lacks "$output$(espalier explain "$job")$(espalier explain "$job" --json)" $'\e'
    espalier map --job "$job" --svg map.svg
    contains "$(python3 -IS -c 'import xml.etree.ElementTree as x; print(*x.parse("map.svg").getroot().itertext())')" '<a href="x">&' n3
    equal "$(espalier map --job "$job" --json | json '[s["name"] for s in j["switches"] if s["job_nodes"]]')" "['B', 'L', 'T']"
}

@test "an unknown job and an unreachable controller get one line" {
    cluster '[8]'
    fails_in_one_line 1 'there is no job 7' explain 7
    fails_in_one_line 2 "'seven' is not a job's id" explain seven
    stop_controller
    for command in map pools place 'explain 1' 'update 1 --span=none'; do
        read -ra words <<<"$command"
        fails_in_one_line 1 'cannot reach the controller' "${words[@]}"
    done
}

@test "map shows one partition or one switch, and labels leaves that are close together" {
    partition odd Nodes=n1,n3
    topology 'SwitchName=left Nodes=n[1-2]' 'SwitchName=middle Nodes=n[3-4]' 'SwitchName=right Nodes=n5' \
        'SwitchName=pod Switches=left,middle' 'SwitchName=top Switches=pod,right'
    cluster '[8 8][8 8][8]'
    names='j["node_count"], [(each["name"], each["nodes"]) for each in j["switches"]]'
    equal "$(espalier map --json --switch middle | json "$names")" "(2, [('middle', 'n[3-4]')])"
    equal "$(espalier map --json --partition odd --switch pod | json "$names")" \
        "(2, [('left', 'n1'), ('middle', 'n3'), ('pod', None)])"
    lacks "$(espalier map --partition odd)" right
    fails_in_one_line 1 "no partition 'od'" map --partition od
    fails_in_one_line 1 "no switch 'nowhere'" map --switch nowhere
    for leaf in {1..40}; do echo "SwitchName=leaf$leaf Nodes=m$leaf"; done >wide.conf
    equal "$(espalier map --topology wide.conf --cores 8 --svg - | grep -c '>leaf[0-9]*</text>')" 40
}
