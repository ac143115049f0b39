#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A watcher speaks for its own run of a job, and is heard, while nodes and the controller come and
# go. The cluster's policy has on_oom: job.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # Shells in the cluster expand the quoted scripts; the helpers set the variables.
# bats file_tags=slow

load helpers

setup_file() {
    name_cluster && up
    on --root sh -c 'echo "PartitionName=clean Nodes=ALL" >>/etc/slurm/slurm.conf'
    reconfigure
}
teardown_file() { cluster down; }
teardown() { cancel_all_jobs; }

go='echo ready; until [ -e $SLURM_JOB_ID.go ]; do sleep 0.1; done'

log_has() { on --root --node "$1" grep -q "$2" /var/log/slurm/slurmd.log; }
stop_daemon() { on --root --node "$1" sh -c 'kill -KILL "$(cat "/run/slurm/$0.pid")"' "$2"; }
start_controller() { on --root setpriv --reuid slurm --regid slurm --init-groups slurmctld 3>&-; }

@test "a kill is explained where the script runs on another node than the job's first" {
    on --root scontrol update NodeName=n3 AvailableFeatures=tail ActiveFeatures=tail
    on --root scontrol update NodeName=n4 AvailableFeatures=head ActiveFeatures=head
    for launcher in '' 'srun -N1 -w n3 -e /dev/null'; do
        batch "hostname; $launcher $hog 400 60" -w n3,n4 -C 'head|tail' --batch=head --mem=100M
        equal "$state $out $(grep -c 'out of memory on' <<<"$err")" 'OUT_OF_MEMORY n4 1'
    done
}

@test "the run on a lost node neither ends the job's next run nor speaks to it" {
    start "[ -z \$SLURM_RESTART_COUNT ] || { echo again; exec sleep 600; }; $go; $hog 400 60" \
        --exclude='n[1-6]' --requeue --open-mode=append --mem=100M --mem-report
    eventually has_printed ready
    lost=$(on squeue -h -j "$job" -o %N)
    stop_daemon "$lost" slurmd
    on --root scontrol update "NodeName=$lost" State=DOWN Reason=lost
    eventually on --root scontrol update "JobId=$job" StartTime=now
    eventually has_printed again
    on touch "$job.go"
    eventually log_has "$lost" 'the job has gone on without this run'
    eventually prints 0 count_on "$lost" '.*slurmstepd.*batch'
    equal "$(on squeue -h -j "$job" -o %T)" RUNNING
    lacks "$(on scontrol show job "$job")" 'espalier: oom'
    lacks "$(on cat "$job.err")" espalier
    on --root --node "$lost" slurmd 3>&-
}

@test "kills while the controller is away are explained at once, and recorded when it is back" {
    start "$go; $hog 400 60; echo went on" -w n1 --mem=100M
    jobs=("$job")
    start "srun -N1 -w n3 sh -c '$go; exec $hog 400 60'; echo went on" -w n2,n3 --mem=100M
    jobs+=("$job")
    for job in "${jobs[@]}"; do eventually has_printed ready; done
    on --root scontrol shutdown slurmctld
    eventually on sh -c '! pgrep -x slurmctld'
    for job in "${jobs[@]}"; do on touch "$job.go"; done
    for job in "${jobs[@]}"; do eventually on grep -q 'out of memory on' "$job.err"; done
    sleep 60
    start_controller
    for job in "${jobs[@]}"; do
        finish
        equal "$state $out $(grep -c 'out of memory on' <<<"$err")" 'OUT_OF_MEMORY ready 1'
        contains "$(on scontrol show job "$job")" 'espalier: oom'
    done
}

@test "clean_shm leaves what was made after a user's last job ended in a partition without it" {
    on --root sh -c 'sed -i "s/^memory:.*/memory: {clean_shm: true, partitions: [clean]}/" /etc/slurm/espalier.yaml; scontrol reconfigure'
    eventually start "$go" -w n6 -p all
    last=$job
    eventually has_printed ready
    batch true -w n6 -p clean
    job=$last
    on touch "$job.go"
    finish
    on --node n6 touch /dev/shm/later
    batch 'touch /dev/shm/own' -w n6 -p clean
    eventually prints later on --node n6 ls /dev/shm
}
