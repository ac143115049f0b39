# SPDX-License-Identifier: GPL-2.0-or-later
# Finds the container engine. "${engine[@]}" then runs it, and engine_name says which it is.
# shellcheck disable=SC2034,SC2154 # The files in this folder share their variables.

# Podman's own limits exceed what a confined root may set, and Slurm closes every possible
# descriptor before it starts a program.
ulimits=(--ulimit nofile=16384:16384 --ulimit nproc=8192:8192)

# A client without a daemon does not count, nor does Podman under Docker's name.
try_docker() {
    have docker && [[ $(docker --version 2>&1) != *[Pp]odman* ]] || return
    engine_name=docker engine=(docker)
    docker info >/dev/null 2>&1
}

# crun, Podman's default, does not support hosts that have controllers on both cgroup versions.
needs_runc() { grep -qs . /sys/fs/cgroup/unified/cgroup.controllers; }

try_podman() {
    have podman || return
    # Not rootless: slurmd needs cgroup controllers that an ordinary user is not given.
    engine_name=podman engine=(podman --log-level=error)
    ((EUID == 0)) || engine=(sudo "${engine[@]}")
    if needs_runc; then
        have runc || return
        engine+=(--runtime=runc)
    fi
    if host_has_cgroup_v1 || [[ ! -d /run/systemd/system ]]; then engine+=(--cgroup-manager=cgroupfs); fi
    # Not "info", which asks the package manager about each of Podman's helpers, at eight times the cost.
    "${engine[@]}" ps --quiet >/dev/null 2>&1
}

find_engine() {
    case ${ESPALIER_ENGINE-} in
    '') try_docker || try_podman ;;
    docker) try_docker ;;
    podman) try_podman ;;
    *) wrong_call "ESPALIER_ENGINE is docker or podman, not '$ESPALIER_ENGINE'" ;;
    esac
}

require_engine() {
    find_engine && return 0
    [[ ${ESPALIER_ENGINE-} != docker ]] ||
        fail "Docker does not answer; start it, or unset ESPALIER_ENGINE to use Podman"
    say "found no working Docker or Podman; installing Podman"
    local packages=(podman crun netavark iptables)
    if needs_runc && ! have runc; then packages+=(runc); fi
    install_packages "${packages[@]}"
    try_podman || fail "Podman is installed but does not work; 'podman info' has the cause"
}
