#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Pools that lend what they leave idle.
# shellcheck disable=SC2154 # The harness sets job.

load harness

short_loans() { seven_and_one "memory: 1000, lend: {partitions: [two], max_time: ${1:-30}}"; }

loans_until_preempted() {
    conf PreemptType=preempt/partition_prio PreemptMode=CANCEL
    seven_and_one 'memory: 1000, lend: {partitions: [two]}'
}

@test "a short job that the pool names borrows once the rest is taken" {
    short_loans
    cluster '[8 8]'
    allocate -p three -w n1 -c7
    allocate -p two --time=30 -c6
    runs_on "$job" '[0 6]'
    allocate -p two --time=30
    equal "$(holdings "$job" | cut -d ' ' -f 3,5)" 'n2 6'
    declines -p two --time=31
    declines -p three --time=1
    allocate -p two --time=30
    equal "$(cpus_of "$job")" 7
    contains "$(espalier pools)" 'lends to partitions two, for up to' '1 CPU on loan to 1 job'
    contains "$(espalier explain "$job")" 'on loan    1 CPU of pool special'
}

@test "a job that fits only with a loan is accepted if it may have one" {
    short_loans
    cluster '[8]'
    refused_with '8 7 special' -p two -c8 --time=60
    contains "$output" 'borrow with --time=30'
    lands_on '[8]' -p two -c8 --time=30 --mem=8000
    lands_on '[7]' -p two --exclusive --time=30
}

@test "a member waits for a loan, and no other starts on what it could use" {
    short_loans
    cluster '[8 8]'
    allocate -p three -N2 --ntasks-per-node=7
    allocate -p two --time=30 -w n1
    borrower=$job
    submit -p one -N2
    member=$job
    submit -p two --time=1
    stays_pending "$job"
    contains "$(espalier explain "$member")" "job $borrower"
    scontrol hold "$member"
    runs_on "$job" '[0 1]'
    scontrol release "$member"
    cancel "$job" "$borrower"
    runs_on "$member" '[1 1]'
}

@test "a member that waits for one node leaves the others to borrowers" {
    short_loans
    cluster '[8 8]'
    allocate -p three -N2 --ntasks-per-node=7
    allocate -p one -w n1
    submit -p one -N1 -w n1
    submit -p two --time=1
    runs_on "$job" '[0 1]'
}

@test "backfill lends nothing for a time limit that it has lowered itself" {
    short_loans
    only_scheduler backfill
    cluster '[8]'
    submit -p three -c7
    eventually has_started "$job"
    submit -p two --time=600 --time-min=5
    stays_pending "$job"
    submit -p two --time=5
    runs_on "$job" '[1]'
}

@test "a member takes its core back by preemption, and spares the rest" {
    loans_until_preempted
    cluster '[8]'
    allocate -p two -c7
    outsider=$job
    allocate -p two --time=UNLIMITED
    borrower=$job
    submit -p one
    runs_on "$job" '[1]'
    job_is "$borrower" PREEMPTED CANCELLED
    has_started "$outsider"
}

@test "a member takes its memory back too, also after a restart" {
    with_slurmd
    loans_until_preempted
    cluster '[8]'
    allocate -p three --mem=6500
    outsider=$job
    allocate -p two --mem=1200
    borrower=$job
    restart_controller
    lands_on '[1]' -p one --mem=300
    job_is "$borrower" RUNNING
    submit -p one --mem=1000
    runs_on "$job" '[1]'
    job_is "$outsider" RUNNING
}

@test "a job that a member's QOS preempts may borrow" {
    conf PreemptType=preempt/qos PreemptMode=CANCEL
    pools 'name: special, cores: 1, qos: [high], lend: {qos: [low, normal]}'
    prepare_cluster '[8]'
    start_accounting
    register qos low
    register qos high Preempt=low
    register account lab
    register user root Account=lab QOS=normal,low,high DefaultQOS=normal
    start_controller
    allocate -c7
    declines
    allocate -A lab --qos=low
    submit -A lab --qos=high
    runs_on "$job" '[1]'
}

@test "the shares of GPUs are lent, and a member first takes a GPU whose share is free" {
    conf PreemptType=preempt/partition_prio PreemptMode=CANCEL
    partition gpu PriorityTier=2
    feeding '[12]' 'partitions: [gpu], lend: {partitions: [all]}'
    allocate -J rest -p gpu -c4
    allocate -J first -c2
    allocate -J second -c2
    idle_gpus_can_be_used 2 -p gpu
    equal "$(squeue -h -p all -t R | wc -l)" 2
    submit -p gpu --gres=gpu:4 -c8 --mem=8000
    runs_on "$job" '[8]'
    equal "$(squeue -h -t R -o %j | sort | xargs)" 'rest wrap'
}

@test "a loan of memory keeps only the last GPU waiting" {
    feeding '[12]' 'lend: {max_time: 30}'
    allocate --mem=4000
    allocate --mem=100 --time=5
    idle_gpus_can_be_used 3
    declines --gres=gpu:4 --mem=8000
}

@test "a job that shares cores borrows only idle ones" {
    partition shared OverSubscribe=FORCE:2
    pools 'name: special, cores: 1, on_request: true, lend: {max_time: 30}'
    cluster '[8]'
    allocate -p shared --core-pool=special
    allocate -p shared -c7
    allocate -p shared -c7
    declines -p shared --time=5
}

# bats test_tags=slow
@test "a member waits no longer than max_time" {
    with_slurmd
    short_loans 1
    cluster '[8]'
    allocate -p three -c7
    sbatch -p two --time=1 --array=1-5 --output=/dev/null --wrap='exec sleep 3600'
    eventually holds two '[1]'
    submit -p one
    # Slurm looks for jobs past their limit every 30 s.
    PATIENCE=120 runs_on "$job" '[1]'
    equal "$(squeue -h -r -p two -t PD | wc -l)" 4
}

@test "check objects to a loan that has no bound" {
    seven_and_one 'lend: {partitions: [two]}'
    site '[8]'
    run -1 espalier check
    contains "$output" 'espalier.yaml:2: error: pool special: a loan to partition two would have no bound'
    loans_until_preempted
    site '[8]'
    run espalier check
    lacks "$output" 'no bound'
}

@test "a job gets the GPUs whose cores it has, also where gres.conf gives no type and no cores" {
    with_slurmd
    gpus 4 n1
    partition two
    pools 'name: feed, cores_per_gpu: 1, lend: {partitions: [two], max_time: 30}'
    cluster '[8]'
    allocate -p two --time=30 -c5
    borrower=$job
    equal "$(cpus_of "$job")" '0 1 2 3 4'
    allocate --gres=gpu:1
    equal "$(gpus_of "$job") $(cpus_of "$job")" '1 5'
    allocate -n2 --gpus-per-task=1
    equal "$(gpus_of "$job") $(cpus_of "$job")" '2-3 6 7'
    cancel "$borrower"
    allocate --gres=gpu:1
    equal "$(gpus_of "$job") $(cpus_of "$job")" '0 4'
}
