#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The kernel keeps a pool's members and other jobs on different cores.
# shellcheck disable=SC2016,SC2154 # Jobs expand their own variables; the harness sets $job.

load guest

setup_file() {
    guest_site
    seven_and_one 'memory: 200M'
    conf AllowSpecResourcesUsage=yes
    guest_cluster 1
    # It asks for every CPU, and records those that its cgroup lets it have.
    cat >probe <<'END'
#!/bin/sh
taskset -c 0-7 grep Cpus_allowed: /proc/self/status | cut -f 2 >"$SLURM_JOB_ID.$1.new"
mv "$SLURM_JOB_ID.$1.new" "$SLURM_JOB_ID.$1"
END
    chmod +x probe
}

# start OPTION...: leaves in $cpus the mask of the CPUs that the job's script and step can reach.
start() {
    job=$(sbatch --parsable --output=/dev/null --wrap='./probe script; srun -n1 --whole ./probe step; exec sleep 3600' "$@")
    eventually test -f "$job.step"
    cpus=$((16#$(<"$job.script") | 16#$(<"$job.step")))
}

# cores_in MASK: the cores that it touches, by the kernel's word, once for each thread.
cores_in() {
    local cpu
    for cpu in {0..7}; do
        if (($1 >> cpu & 1)); then cat "/sys/devices/system/cpu/cpu$cpu/topology/thread_siblings_list"; fi
    done | sort
}

# divided MEMBER OUTSIDER: one has both threads of one core, and the other all the rest.
divided() {
    equal "$(cores_in "$1" | uniq -c | awk '{ print $1 }')" 2
    equal "$(printf %x "$2")" "$(printf %x $((0xff & ~$1)))"
}

@test "a member and the jobs that fill its node run on different cores, hardware threads included" {
    outsiders=0
    for partition in two three two; do
        start -p "$partition"
        outsiders=$((outsiders | cpus))
    done
    start -p one
    divided "$cpus" "$outsiders"
}

@test "a job that asks for the whole node cannot reach a member's core" {
    start -p one --mem=200
    member=$cpus
    for option in --exclusive --whole-nodes --core-spec=0; do
        start -p two "$option"
        divided "$member" "$cpus"
        cancel "$job"
    done
}

@test "a job with all the memory is limited to the node's less the pool's" {
    run -0 timeout 180 srun -p two --mem=0 sh -c 'cat /sys/fs/cgroup$(sed "s/^0:://; s,/step_.*,," /proc/self/cgroup)/memory.max'
    equal "${lines[-1]}" $((1000 << 20))
}
