# SPDX-License-Identifier: GPL-2.0-or-later
# Shared by the tests of docker/cluster. ESPALIER_TEST_SLURM picks the Slurm version.
# shellcheck disable=SC2034,SC2154 # The variables go to and come from the tests and docker/lib.

bats_require_minimum_version 1.5.0

repo=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
slurm=${ESPALIER_TEST_SLURM:-22.05}

cluster() { "$repo/docker/cluster" "$@"; }

# For setup_file. A name that no user and no other run of the tests has.
name_cluster() { export ESPALIER_CLUSTER=test-$$-$RANDOM; }

# The engine's monitors would hold on to bats's descriptor 3, and bats would wait for them.
up() { cluster up --slurm "$slurm" "$@" 3>&-; }

# on [OPTION...] COMMAND...: exec with no input.
on() { cluster exec "$@" </dev/null; }

equal() {
    [[ $1 == "$2" ]] && return 0
    printf 'expected: %s\n     got: %s\n' "$2" "$1"
    return 1
}

contains() {
    [[ $1 == *"$2"* ]] && return 0
    printf 'expected to find: %s\n              in: %s\n' "$2" "$1"
    return 1
}

eventually() {
    local deadline=$((SECONDS + 90))
    until "$@" >/dev/null; do
        ((SECONDS < deadline)) || { "$@" || return 1; }
        sleep 0.3
    done
}

prints() { equal "$("${@:2}")" "$1"; }

# landing OPTION...: the hosts on which the ranks of such a job ran.
landing() { on srun --quiet --immediate=60 "$@" hostname | sort -u | xargs; }

# occupy NODE=CORES...
occupy() {
    local entry
    for entry; do on sbatch -Q -J busy -w "${entry%=*}" -n "${entry#*=}" -o /dev/null --wrap 'exec sleep 600'; done
    eventually prints "$#" on sh -c 'squeue -h -t R -n busy | wc -l'
}

cancel_all_jobs() {
    on scancel --quiet --me
    eventually prints '' on squeue -h
}

# Every container, network, volume and cgroup that bears the cluster's name, by kind.
belongings() (
    # shellcheck source=docker/lib/common.bash
    source "$repo/docker/lib/common.bash"
    # shellcheck source=docker/lib/sandbox.bash
    source "$repo/docker/lib/sandbox.bash"
    find_engine || echo "no engine to ask"
    {
        "${engine[@]}" ps --all --format 'container {{.Names}}'
        "${engine[@]}" network ls --format 'network {{.Name}}'
        "${engine[@]}" volume ls --format 'volume {{.Name}}'
        find /sys/fs/cgroup -type d -name 'espalier-*' -prune -printf 'cgroup %p\n' 2>/dev/null
    } | grep -F "espalier-$ESPALIER_CLUSTER" || true
)
