# SPDX-License-Identifier: GPL-2.0-or-later
# Keeps containers inside the caller's memory cgroup, so that its limits hold for them too.
# That takes Podman and cgroup v1: Docker's containers belong to its daemon, and on v2 a cgroup
# that has processes cannot pass controllers on. There the engine makes and removes the cgroups.
# shellcheck disable=SC2034,SC2154 # The files in this folder share their variables.

host_has_cgroup_v1() { [[ -d /sys/fs/cgroup/memory && ! -f /sys/fs/cgroup/cgroup.controllers ]]; }

cgroups_are_ours() { [[ $engine_name == podman ]] && host_has_cgroup_v1; }

cgroup_hierarchies() { awk '$3 ~ /^cgroup2?$/ && $2 ~ "^/sys/fs/cgroup/" {print $2}' /proc/self/mounts; }

# make_cgroup NAME: sets cgroup_flags to the engine's options for it.
make_cgroup() {
    cgroup_flags=()
    cgroups_are_ours || return 0
    local own hierarchy folder part parts
    own=$(sed -nE 's/^[0-9]+:([^:]*,)?memory(,[^:]*)?://p' /proc/self/cgroup)
    IFS=/ read -ra parts <<<"${own%/}/$1"
    # The engine uses one path in all hierarchies, and the caller's may exist in only some.
    # The sticky bit marks the folders made here, for whichever cluster is last to leave them.
    for hierarchy in $(cgroup_hierarchies); do
        folder=$hierarchy
        for part in "${parts[@]:1}"; do
            folder+=/$part
            [[ -d $folder ]] || as_root mkdir -p -m 1755 "$folder"
        done
    done
    cgroup_flags=(--cgroup-parent "${own%/}/$1")
}

# remove_cgroup NAME: finds it by name, since another shell may have made it.
remove_cgroup() {
    cgroups_are_ours || return 0
    local folder
    while read -r folder; do
        remove_cgroup_tree "$folder" || fail "$folder still has processes; end them and try again"
        while folder=${folder%/*} && [[ -k $folder && -f $folder/cgroup.procs ]]; do
            as_root rmdir "$folder" 2>/dev/null || break
        done
    done < <(find /sys/fs/cgroup -type d -name "$1" -prune 2>/dev/null)
}

# The engine's monitor processes outlive their containers by a moment.
remove_cgroup_tree() {
    local tries
    for ((tries = 0; tries < 150; tries++)); do
        as_root find "$1" -depth -type d -delete 2>/dev/null || true
        [[ -d $1 ]] || return 0
        sleep 0.2
    done
    return 1
}
