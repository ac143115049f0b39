#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# espalier update judges a queued job as its submission would have been judged.
# shellcheck disable=SC2154 # The harness and bats set the variables.

load harness

# queue OPTION...: behind a job that has all the GPUs, so that Slurm has tested it and it waits.
queue() {
    submit "$@"
    stays_pending "$job"
}

# both_refuse 'WORD...' OPTION...
both_refuse() {
    local words
    read -ra words <<<"$1"
    refused_with "$1" --core-pool=feed "${@:2}"
    queue "${@:2}"
    run -1 espalier update "$job" --core-pool=feed
    mentions "$(controller_log | grep "JobId=$job keeps its options")" "${words[@]}"
    scancel "$job"
}

both_accept() {
    submit --core-pool=feed "$@"
    scancel "$job"
    queue "$@"
    espalier update "$job" --core-pool=feed
    scancel "$job"
}

@test "an update counts the CPUs, memory and tasks for each GPU" {
    with_slurmd
    gpus 2 n1
    conf DefMemPerCPU=100
    partition busy DefCpuPerGPU=3
    partition hungry DefMemPerGPU=600
    pools 'name: feed, cores: 2, memory: 500M, gres: [gpu], on_request: true'
    cluster '[8]'
    allocate --gres=gpu:2
    both_refuse '4 2 feed' --gres=gpu:2 --cpus-per-gpu=2
    both_refuse '3 2 feed' -p busy --gres=gpu:1
    both_refuse '700 500 feed' --gres=gpu:1 --mem-per-gpu=700
    both_refuse '600 500 feed' -p hungry --gres=gpu:1
    both_accept -n2 --ntasks-per-gpu=2
}
