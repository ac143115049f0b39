#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# espalier report and espalier replay: on a real slurmdbd, and on files with no cluster.
# shellcheck disable=SC2154 # The harness and bats set the variables.

load harness

counts='j["jobs"], j["at_best_level"], j["needless_top_crossings"]'
left_out='{why: count for why, count in j["left_out"].items() if count}'
runs='[(r["name"], r["jobs"], r["needless_top_crossings"]) for r in j["runs"]]'
columns=JobID,JobName,Partition,State,Submit,Start,End,Timelimit,AllocTRES,NodeList

# offline COMMAND OPTION...: where there is no trace of Slurm.
offline() { SLURM_CONF=/nonexistent espalier "$@" --topology topology.conf; }

accounted() { equal "$(sacct -aXDnP -S now-1hour -o State | awk '{ print $1 }' | sort | xargs)" "$*"; }

# At second 10 a job for two nodes finds n2 and n4 free, and no whole leaf before second 1000.
small_history() {
    topology 'SwitchName=A Nodes=n[1-2]' 'SwitchName=B Nodes=n[3-4]' 'SwitchName=T Switches=A,B'
    cat >jobs.txt <<END
JobID|User|Partition|Submit|Start|End|NodeList
1|u|p|1|1|1001|n1
2|u|p|1|1|5|n2
3|u|p|1|1|1001|n3
4|u|p|1|1|5|n4
5|u|p|11|11|111|n[2,4]
END
}

@test "report and replay read a stock cluster's slurmdbd, and sacct's output in any form" {
    use_stock
    with_slurmd
    partition odd Nodes=n1,n3
    prepare_cluster '([8 8][8 8])'
    start_accounting
    register account lab
    register user root account=lab
    start_controller
    start_nodes
    local quick=(sbatch -Q -o /dev/null --exclusive --wrap='srun true')
    "${quick[@]}" -w 'n[1,3]' -J 'a|b,c'
    "${quick[@]}" -w 'n[1,3]' -p odd
    "${quick[@]}" -w 'n[3-4]' --array=1-2
    eventually queue_is_empty
    submit -w 'n[1-3]'
    eventually has_started "$job"
    eventually clock_has_passed "$(time_of "$job" StartTime)"
    scontrol update JobId="$job" NodeList='n[1-2]'
    cancel "$job"
    submit -w 'n[2-3]'
    eventually has_started "$job"
    eventually clock_has_passed "$(time_of "$job" StartTime)"
    scontrol requeue "$job"
    eventually job_is "$job" PENDING
    # A node refuses a job that comes back within the second in which it was ended there.
    eventually clock_has_passed $((EPOCHSECONDS + 1))
    scontrol update JobId="$job" StartTime=now
    eventually has_started "$job"
    cancel "$job"
    submit -N2
    eventually has_started "$job"
    submit -N4 --exclusive
    eventually accounted CANCELLED{,} COMPLETED{,,,} PENDING REQUEUED RESIZING RUNNING

    run -0 espalier report --json
    equal "$(json "$counts" <<<"$output")" '(6, 4, 2)'
    equal "$(json "$left_out" <<<"$output")" "{'never_started': 1, 'still_running': 1, 'requeued': 1, 'resized': 1}"
    equal "$(json '{p["name"]: p["at_best_level"] for p in j["partitions"]} == {"all": 3, "odd": 1}' <<<"$output")" True
    # Without a span, the model's crossings depend on the seconds in which the jobs arrived.
    matches "$(espalier replay --span best --json | json "$runs" | tr -d "[]()' ")" \
        '^recorded,6,2,same-times,6,0,none,6,[0-9],best,6,0$'
    fails_in_one_line 1 'no job' report --since 2020-01-01 --until 2020-01-02

    local dump=(sacct -a -S now-1hour) advice
    advice=$(sacct -P | espalier report --from - 2>&1 | sed -n 's/.*no column Start.*run: //p')
    $advice >advised.txt
    "${dump[@]}" -p -D -o "$columns" | sed 's/$/\r/' | gzip >steps.gz
    "${dump[@]}" -PX --delimiter=, -o "NodeList,${columns%,*}" >commas.txt
    SLURM_TIME_FORMAT=%s "${dump[@]}" -P -o ALL >all.txt
    cat advised.txt commas.txt >joined.txt
    "${dump[@]}" -o "$columns" >padded.txt
    stop_daemons
    for file in advised.txt steps.gz commas.txt all.txt joined.txt; do
        run -0 espalier report --json --from "$file" --topology topology.conf
        equal "$file $(json "$counts, j['left_out']['unreadable']" <<<"$output")" "$file (6, 4, 2, 0)"
    done
    # Without slurm.conf, nothing says that partition odd has no whole leaf.
    equal "$(offline report --json --from steps.gz | json "$counts, j['left_out']['steps'] > 0")" '(6, 3, 3, True)'
    fails_in_one_line 1 'run: sacct' report --from padded.txt --topology topology.conf
}

@test "replay sets locality beside waits, for sacct's output and for a trace" {
    small_history
    equal "$(offline replay --from jobs.txt --span best@1 --span leaf --span none --json |
        json '[(r["name"], r["at_best_level"], r["mean_wait_s"]) for r in j["runs"]]')" \
        "[('recorded', 0, 0.0), ('same-times', 0, 0.0), ('none', 0, 0.0), ('best@1', 0, 12.0), ('leaf', 1, 198.0)]"
    contains "$(offline replay --from jobs.txt --span leaf | tr -s ' \n' ' ')" \
        'from 100.0 % to 0.0 %, for 3.3 min more mean wait' 'no fair share' 'recorded exact' 'leaf estimated'

    printf '%s 0 0 100 %s -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1\n' 1 4 2 3 3 9 >trace.swf
    run -0 offline replay --from trace.swf --cores 2 --json
    equal "$(json "$runs, $left_out" <<<"$output")" "([('same-times', 2, 0), ('none', 2, 0)], {'beyond_tree': 1})"
    fails_in_one_line 1 'espalier replay' report --from trace.swf --topology topology.conf
}

@test "the page stands alone, and users' text stays text there and in the terminal" {
    small_history
    sed -i 's/|u|p|/|<script>\x1b[2J|"><img src=x>|/' jobs.txt
    echo '9|u|p|1|1|2|<b>gone' >>jobs.txt
    run -0 offline report --from jobs.txt --html report.html
    lacks "$output" $'\e'
    contains "$output" '1 on nodes that the tree does not have (such as <b>gone)'
    offline replay --from jobs.txt --span leaf --html - >replay.html
    contains "$(<report.html)" '<svg' '&#60;script&#62;' '&#60;b&#62;gone'
    contains "$(<replay.html)" '<svg' 'What is assumed'
    run -1 grep -aiE '<script|<img|<link|href=|url\(|https?:' report.html replay.html
}

@test "wrong calls and broken histories are refused in one line" {
    small_history
    local files=(--topology topology.conf --from)
    gzip <jobs.txt | head -c 60 >cut.gz
    fails_in_one_line 1 'cut.gz: gzip failed' report "${files[@]}" cut.gz
    fails_in_one_line 1 'missing: cannot read it' report "${files[@]}" missing
    fails_in_one_line 1 'not plain text' report "${files[@]}" /dev/zero
    fails_in_one_line 1 '5 started outside the period' report "${files[@]}" jobs.txt --since 2020-01-01
    fails_in_one_line 1 'cannot write it' report "${files[@]}" jobs.txt --html no/such/folder
    fails_in_one_line 2 'is no time' report "${files[@]}" jobs.txt --since 01/02/26
    fails_in_one_line 2 'there is no level 3' replay "${files[@]}" jobs.txt --span 3
}

@test "Espalier's records add waits for spans, pools' use and kills for memory" {
    small_history
    sed -i -e '1s/$/|AllocCPUS|SystemComment/' -e '3,5s/$/|1|from another plugin/' \
        -e '2s/$/|36|espalier: level 1 (leaf A), 1 leaf, 1 node, pool fast; oom node=n1 step=0 hit=job limit=2M peak=2M ended=job/' \
        -e '6s/$/|2|espalier: level 2 (switch T), 2 leaves, 2 nodes; --span=leaf@0:10; waited span=600s/' jobs.txt
    run -0 offline report --from jobs.txt --json
    equal "$(json '[(s["span"], s["held_back"], s["mean_wait_s"]) for s in j["records"]["spans"]]' <<<"$output")" \
        "[('leaf@0:10', 1, 600.0)]"
    equal "$(json '[j["records"][key] for key in ("jobs", "pools", "killed_for_memory")]' <<<"$output")" \
        "[2, [{'pool': 'fast', 'jobs': 1, 'cpu_hours': 10.0}], 1]"
    contains "$(offline report --from jobs.txt | tr -s ' ')" 'leaf@0:10 1 1 10.0 min' 'fast 1 10.0' 'Kills for memory'
}
