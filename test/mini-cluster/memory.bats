#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Memory limits with real cgroups. The cluster's policy has on_oom: job.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # Shells in the cluster expand the quoted scripts; the helpers set the variables.

load helpers

# A job that is left to Slurm's KillWait then outlasts its test.
setup_file() {
    name_cluster && up
    on --root sed -i 's/^KillWait=.*/KillWait=600/' /etc/slurm/slurm.conf
    reconfigure
}
teardown_file() { cluster down; }
teardown() { cancel_all_jobs; }

stamp='date +%s >$SLURM_JOB_ID.time'

@test "a kill on one node ends the job on all, and the user reads why" {
    batch "$stamp; srun sh -c 'if [ \$SLURM_PROCID = 1 ]; then exec $hog 400 60; else trap \"\" TERM; sleep 611; fi'" \
        -w n1,n2 --mem=200M --on-oom=job
    equal "$state" OUT_OF_MEMORY
    contains "$err" 'out of memory on n2'
    matches "$err" 'limit there is 200M, and its peak was (19[0-9]|20[0-9])M'
    matches "$err" 'largest processes seen: (python3|memory-hog.py) '
    contains "$err" --mem=400M
    ended_within 8
    equal "$(count_on n1 'sleep 611')" 0
    contains "$(on scontrol show job "$job")" 'espalier: oom node=n2 step=0 hit=job limit=200M'
    contains "$(on --root --node n2 cat /var/log/slurm/slurmd.log)" 'espalier: out of memory on n2'
}

@test "a script that exits as soon as its program dies does not hide the kill" {
    for launcher in '' 'srun -N1 -w n2'; do
        batch "$launcher $hog 400 60; exit 0" -w n1,n2 --mem=200M
        equal "$state" OUT_OF_MEMORY
        contains "$err" 'out of memory on n'
    done
}

@test "ranks of different steps count together" {
    batch "for _ in 1 2 3 4; do srun --overlap -n1 $hog 80 60 & done; wait" -N1 -n4 --mem=200M
    equal "$state" OUT_OF_MEMORY
    contains "$err" "the job's limit there is 200M"
}

@test "srun and salloc are told too" {
    run ! on timeout 60 srun -J told -w n3 --mem=200M "$hog" 400 60
    contains "$output" 'out of memory on n3'
    run ! on timeout 60 salloc -J told -w n3 --mem=200M srun "$hog" 400 60
    contains "$output" 'out of memory on n3'
    eventually prints 'OUT_OF_MEMORY OUT_OF_MEMORY' on sh -c 'squeue -h -t all -n told -o %T | xargs'
}

@test "with --on-oom=step the step ends on every node, and the job goes on" {
    batch "srun sh -c '[ \$SLURM_PROCID = 0 ] && exec sleep 612; exec $hog 400 60'; srun echo next" \
        -w n1,n2 --mem=200M --on-oom=step
    equal "$state|$(xargs <<<"$out")" 'COMPLETED|next next'
    contains "$err" 'ending the step on all its nodes'
}

@test "a script that traps SIGTERM ends with the job, whichever node had the kill" {
    batch "trap : TERM; srun -N1 -w n2 $hog 400 60; while :; do sleep 1; done" -w n1,n2 --mem=200M --on-oom=job
    equal "$state" OUT_OF_MEMORY
}

@test "with --on-oom=step a heterogeneous step ends in all its components, and the job goes on" {
    batch "srun $hog 400 60 : sleep 619; srun sleep 619 : $hog 400 60
        srun --het-group=0 $hog 400 60; srun --het-group=1 $hog 400 60; srun echo next : echo next" \
        -w n1 --mem=200M --on-oom=step : -w n2 --mem=200M --on-oom=step
    equal "$(xargs <<<"$state $out")" 'COMPLETED COMPLETED next next'
    equal "$(grep -c 'ending the step on all its nodes' <<<"$err")" 4
    for node in n1 n2; do
        lacks "$(on --root --node $node cat /var/log/slurm/slurmd.log)" 'could not end the step'
    done
}

@test "a warning follows a limit that is lowered while the job runs" {
    start "grep -E '^[0-9]+:(memory)?:' /proc/self/cgroup | sort | tail -n 1 | sed 's,.*:,,; s,/step_batch.*,,' >\$SLURM_JOB_ID.cgroup
        echo ready; exec $hog 140 600" -w n3 --mem=1000M --mem-warn=60
    eventually has_printed ready
    # As `scontrol update MinMemoryNode` does from Slurm 26.05.
    on --root --node n3 sh -c 'for file in /sys/fs/cgroup/memory$0/memory.limit_in_bytes /sys/fs/cgroup$0/memory.max; do
        [ ! -e $file ] || echo 200M >$file; done' "$(on cat "$job.cgroup")"
    eventually on grep -q 'memory warning on n3.* limit of 200M' "$job.err"
}

@test "file cache brings neither a warning nor a kill" {
    batch 'f=/var/tmp/$SLURM_JOB_ID; dd if=/dev/zero of=$f bs=1M count=400 oflag=dsync status=none; cat $f $f | wc -c; rm $f' \
        --mem=100M --mem-warn=50
    equal "$state|$out|$err" "COMPLETED|$((800 << 20))|"
}

@test "a warning comes once for each node, with its signal" {
    batch "srun $hog 140 2; srun $hog 140 1" -w n1,n2 --mem=200M --mem-warn=60:USR1
    equal "$state" COMPLETED
    equal "$(grep -o 'memory warning on n.' <<<"$err" | sort | xargs)" 'memory warning on n1 memory warning on n2'
    equal "$(grep -c 'hog got USR1' <<<"$out")" 2
}

@test "the report shows a short spike, on each node and for each way of starting a job" {
    peak='peak (19|2[0-4])[0-9]M of 300M requested'
    batch "srun -N1 -w n2 $hog 190 0.2" -w n1,n2 --mem=300M --mem-report
    matches "$err" "memory on n2: $peak"
    matches "$err" 'memory on n1: peak [0-9]{1,2}M'
    matches "$(on srun -w n3 --mem=300M --mem-report "$hog" 190 0.2 2>&1)" "memory on n3: $peak"
    matches "$(on salloc -w n3 --mem=300M --mem-report srun "$hog" 190 0.2 2>&1)" "memory on n3: $peak"
}

@test "bad values are refused with the valid ones" {
    run ! on sbatch --on-oom=node --wrap true
    contains "$output" 'task, step or job'
    run ! on srun --mem-warn=150 true
    contains "$output" '1 to 99'
    run ! on salloc --mem-warn=90:NOPE true
    contains "$output" USR1
    equal "$(on squeue -h)" ''
}

@test "a forged record changes nothing, and drains no node" {
    for record in 'v1 watch=task,none' 'v9 %n%n' "v1 watch=$(printf 'x%.0s' {1..9000})"; do
        run ! on env "SLURM_SPANK_ESPALIER_JOB=$record" "ESPALIER_JOB=$record" srun --mem=100M "$hog" 300 60
        contains "$output" 'ending the job'
    done
    eventually prints idle on sinfo -h -o %T
}

@test "a child job gets the site's defaults, not its parent's options" {
    batch "sbatch --parsable --mem=100M -o %j.out -e %j.err --wrap '$hog 300 60; exit 0'" --on-oom=task --mem-report
    job=$out
    finish
    equal "$state" OUT_OF_MEMORY
    lacks "$err" requested
}

@test "the watcher outlives a restart of slurmd" {
    start "echo ready; until [ -e \$SLURM_JOB_ID.go ]; do sleep 0.1; done; $hog 400 60; exit 0" -w n4 --mem=200M
    eventually has_printed ready
    on --root --node n4 sh -c 'kill -KILL "$(cat /run/slurm/slurmd.pid)"; sleep 0.5; slurmd' 3>&-
    on touch "$job.go"
    finish
    equal "$state" OUT_OF_MEMORY
    contains "$err" 'out of memory on n4'
}

@test "if the watcher dies, the kernel's limit holds and the log says so" {
    start "echo ready; until [ -e \$SLURM_JOB_ID.go ]; do sleep 0.1; done; $hog 400 60; echo status \$?" -w n5 --mem=200M
    eventually has_printed ready
    on --root --node n5 sh -c "kill -KILL \$(pgrep -f 'espalier-watch n5 $job\$')"
    on touch "$job.go"
    finish
    contains "$out" 'status 137'
    contains "$(on --root --node n5 cat /var/log/slurm/slurmd.log)" "the kernel's limit still holds"
}

@test "clean_shm removes what a user's last job leaves, and nothing of a running job or of others" {
    use_policy 'memory: {clean_shm: true}'
    on --root --node n6 sh -c 'mkdir /var/tmp/precious; touch /dev/shm/roots /var/tmp/precious/file; chown -R user /var/tmp/precious'
    start 'touch /dev/shm/first; echo ready; exec sleep 613' -w n6
    first=$job
    eventually has_printed ready
    batch 'touch /dev/shm/second; ln -s /var/tmp/precious /dev/shm/link; ipcmk -M 4096' -w n6
    equal "$(on --node n6 ls /dev/shm | xargs) $(count_on n6 'sleep 613')" 'first link roots second 1'
    on scancel "$first"
    eventually prints roots on --node n6 ls /dev/shm
    equal "$(on --node n6 sh -c 'ipcs -m | grep -c user; ls /var/tmp/precious' | xargs)" '0 file'
}

@test "with no policy and no option a job outlives a killed step, and its output explains the kill" {
    use_policy
    batch "srun true; srun $hog 400 60; srun echo last" --mem=200M
    equal "$state|$out" 'COMPLETED|last'
    contains "$err" 'out of memory on n'
    contains "$err" 'nothing else is ended'
}

@test "no watcher, socket or cgroup is left" {
    for node in n{1..6}; do
        eventually prints '' on --root --node "$node" sh -c \
            'pgrep espalier-watch; find /sys/fs/cgroup /run/espalier -name "job[-_]*" 2>/dev/null; true'
    done
}
