#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# With `accounting: true`, slurmdbd keeps what a job's comment said.
# shellcheck disable=SC2154 # The harness sets job.

load harness

# rows JOB [FIELDS]: one line for each run.
rows() { sacct -DXnP -j "$1" -o "${2:-SystemComment}"; }

# stored JOB LINE...
stored() { equal "$(rows "$1")" "$(printf '%s\n' "${@:2}")"; }

stored_like() { matches "$(rows "$1")" "^$2\$"; }

all_is_sent() { [[ ! -e state/espalier.unsent ]]; }

has_died() { [[ $(ps -o state= -p "$1") != [RST] ]]; }

held_back_a_while() {
    eventually comment_has "$1" 'could start now'
    eventually clock_has_passed "$EPOCHSECONDS"
}

accounted_cluster() {
    prepare_cluster "$1"
    start_accounting
    start_controller
    if [[ -n $real_nodes ]]; then start_nodes; fi
    occupy_as_drawn
}

# The controller starts again with no job.
forget_jobs() {
    stop_controller
    cp no_jobs state/job_state
    start_controller
}

note_no_jobs() {
    stop_controller
    cp state/job_state no_jobs
    start_controller
}

@test "sacct and explain have a job's options, placement, wait, pool, kills and peaks" {
    policy 'accounting: true' 'pools: [{name: fast, cores: 1, on_request: true}]'
    conf AccountingStoreFlags=job_comment
    accounted_cluster '[8 8][8 8]'
    note_no_jobs
    allocate --core-pool=fast -w n2,n3
    first=$job
    submit -N2 --core-pool=fast --span=leaf
    cancelled=$job
    held_back_a_while "$cancelled"
    cancel "$cancelled"
    submit -N2 --core-pool=fast --span=leaf --among='n1|n*' --comment=mine
    waiter=$job
    scontrol update JobId="$waiter" AdminComment=theirs
    held_back_a_while "$waiter"
    eventually sacctmgr -iQ modify job where jobid="$first" set SystemComment=by-the-admin
    cancel "$first"
    eventually has_started "$waiter"
    matches "$(espalier explain "$waiter")" 'waited +0:[0-9]+ for its span'
    as_watcher send_facts "$waiter" 'espalier: oom node=n1 step=0 hit=job limit=200M peak=200M ended=task'
    as_watcher send_facts "$waiter" 'espalier: peak n1=200M/200M n2=12M/200M'
    cancel "$waiter"

    record='espalier: level 1 \(leaf A\), 1 leaf, 2 nodes, pool fast; --span=leaf --core-pool=fast --among=n1\+n\*; '
    record+='waited span=[1-9][0-9]*s; oom node=n1 step=0 hit=job limit=200M peak=200M ended=task'
    eventually stored_like "$waiter" "$record; peak n1=200M/200M n2=12M/200M"
    eventually stored_like "$cancelled" \
        'espalier: waiting for level 1 \(leaf\), could start now at level 2; --span=leaf --core-pool=fast; waited span=[1-9][0-9]*s'
    eventually all_is_sent
    stored "$first" by-the-admin
    equal "$(rows "$waiter" Comment,AdminComment)" 'mine|theirs'

    forget_jobs
    run ! scontrol show job "$waiter"
    contains "$(espalier explain "$waiter")" 'ran on     n[1-2]: level 1 (leaf A)' 'pool       fast' \
        'options    --span=leaf --core-pool=fast --among=n1|n*' 'for its span' \
        'out of memory on n1 in step 0: limit 200M' 'memory on n2: peak 12M of 200M'
    equal "$(espalier explain --json "$waiter" | json '[j["options"]["among"], j["pool"], j["level_at_start"],
        j["span_wait_s"] > 0, j["memory_kills"][0]["peak_mb"], len(j["memory_peaks"])]')" \
        "['n1|n*', 'fast', 1, True, 200, 2]"
    contains "$(espalier explain "$cancelled")" CANCELLED 'last       waiting for level 1' 'for its span'
}

# bats test_tags=slow
@test "each run, task and component has its own record" {
    with_slurmd
    policy 'accounting: true'
    accounted_cluster '[8 8][8 8]'
    on_a='espalier: level 1 (leaf A), 1 leaf, 1 node' on_b='espalier: level 1 (leaf B), 1 leaf, 1 node'

    submit -w n1 --requeue
    requeued=$job
    eventually has_started "$requeued"
    scontrol requeuehold "$requeued"
    eventually job_is "$requeued" PENDING
    scontrol update JobId="$requeued" ReqNodeList=n3 StartTime=now
    scontrol release "$requeued"
    eventually has_started "$requeued"
    cancel "$requeued"

    # One scancel ends two running tasks and the two that are queued.
    submit -c8 --array=0-3 --among=n1,n3
    array=$job
    eventually has_started "${array}_0"
    eventually has_started "${array}_1"
    scancel "$array"
    eventually queue_is_empty

    whole=$(sbatch --parsable --output=/dev/null --array=0-1 -c8 --among=n1,n3 --wrap='exec sleep 3600')
    eventually has_started "${whole}_1"
    scancel "$whole"
    parts=$(sbatch --parsable --output=/dev/null -w n2 : -w n4 --wrap=true)
    eventually queue_is_empty

    allocate -N3
    resized=$job
    eventually clock_has_passed "$EPOCHSECONDS"
    scontrol update JobId="$resized" NumNodes=1
    cancel "$resized"

    tasks="^(n1\|espalier: level 1 \(leaf A\)|n3\|espalier: level 1 \(leaf B\))[^;]*; --among=n1,n3$"
    eventually stored "$requeued" "$on_a" "$on_b"
    eventually stored "$parts" "$on_a" "$on_b"
    eventually stored "$resized" '' 'espalier: level 2 (switch T), 2 leaves, 3 nodes'
    eventually all_is_sent
    for task in "$array"_{0,1} "$whole"_{0,1}; do matches "$(rows "$task" NodeList,SystemComment)" "$tasks"; done
    contains "$(rows "$array" JobID,SystemComment)" "${array}_[2-3]|espalier: queued; --among=n1,n3"
}

# bats test_tags=long
@test "a slurmdbd that hangs or is down delays nothing, and gets the records when it is back" {
    policy 'accounting: true'
    accounted_cluster '[8 8][8 8]'
    note_no_jobs
    kill -STOP "$(<slurmdbd.pid)"
    lands_on '[1 1][0 0]' -N2 --span=leaf
    while_hung=$job
    eventually pgrep -f "espalier-store $CLUSTER/"
    lands_on '[1 1][0 0]' -N2
    # Slurm's own thread waits for slurmdbd at a reconfiguration or stop, while its socket is open.
    # So the writer is kept hanging by itself.
    writer=$(pgrep -f "espalier-store $CLUSTER/")
    kill -STOP "$writer"
    kill -KILL "$(<slurmdbd.pid)"
    reconfigure
    restart_controller
    eventually has_died "$writer"
    eventually logged 'records wait for slurmdbd'
    lands_on '[1 1][1 0]' -N3
    while_down=$job
    eventually grep -q "^$while_down " state/espalier.unsent
    forget_jobs

    launch_slurmdbd
    eventually stored "$while_hung" 'espalier: level 1 (leaf A), 1 leaf, 2 nodes; --span=leaf'
    eventually stored "$while_down" 'espalier: level 2 (switch T), 2 leaves, 3 nodes'
    eventually all_is_sent
}

@test "without a slurmdbd that stores jobs, check and the controller say so" {
    policy 'accounting: true'
    cluster '[8 8]'
    logged "'accounting: true' has no effect"
    contains "$(espalier check)" warning "'accounting: true' in the policy has no effect" 'there is no slurmdbd'
    conf AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=127.0.0.1 \
        "AccountingStoragePort=${ports[-1]}" AccountingStorageEnforce=nojobs
    write_site
    contains "$(espalier check)" 'take nojobs out of AccountingStorageEnforce'
}
