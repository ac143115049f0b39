# SPDX-License-Identifier: GPL-2.0-or-later
# The cluster's configuration files. Changes take effect at the next start or reconfiguration.
# shellcheck disable=SC2034,SC2154 # The files of the harness share their variables.

eager_scheduling=sched_interval=1,bf_interval=1,batch_sched_delay=0,sched_min_interval=0

default_site() {
    site_lines=() cgroup_lines=() node_settings=() node_gpus=() sockets=1 threads=1 real_nodes='' prefix=''
    scheduling=$eager_scheduling sole_scheduler=''
    use_espalier "$ESPALIER_PREFIX"
}

# use_espalier [PREFIX]
use_espalier() {
    prefix=${1:-$ESPALIER_PREFIX}
    [[ $prefix == stock || -f $prefix/lib/espalier/job_submit_espalier.so ]] ||
        fail "Espalier is not installed in $prefix" || return
    [[ $prefix != stock ]] || use_stock
}

# copy_installation PREFIX: and uses the copy.
copy_installation() {
    mkdir -p "$1/lib"
    cp -a "$ESPALIER_PREFIX"/lib/{espalier,libespalier*} "$1/lib"
    use_espalier "$1"
}

use_stock() { prefix=; }

# Without real nodes, jobs get their allocation and stay CONFIGURING. That is quicker, but no
# script runs, and the controller cannot be restarted with jobs, nor suspend them.
with_slurmd() { real_nodes=yes; }

# conf LINE...: adds to slurm.conf. A line replaces earlier ones for the same key or partition.
conf() { site_lines+=("$@"); }

# scheduler_parameters LIST: adds to them.
scheduler_parameters() {
    scheduling+=,$1
    conf "SchedulerParameters=$scheduling"
}

# only_scheduler main|backfill: the other starts no batch job.
only_scheduler() {
    sole_scheduler=$1
    if [[ $1 == main ]]; then
        conf SchedulerType=sched/builtin
    else
        scheduling=${scheduling/sched_interval=1/sched_interval=-1}
        scheduler_parameters defer
    fi
}

# partition NAME SETTING...: over all nodes, unless the settings say otherwise.
partition() {
    local nodes=Nodes=ALL
    [[ " $* " != *" Nodes="* ]] || nodes=
    conf "PartitionName=$1 $nodes DefaultTime=60 ${*:2}"
}

# node_conf SETTINGS NODE...
node_conf() {
    local node
    for node in "${@:2}"; do node_settings[${node#n}]+=" $1"; done
}

# gpus COUNT NODE...
gpus() {
    local node
    for node in "${@:2}"; do node_gpus[${node#n}]=$1; done
    conf GresTypes=gpu
    node_conf "Gres=gpu:$1" "${@:2}"
}

# typed_gpus TYPE COUNT NODE...: on real nodes.
typed_gpus() {
    local node
    with_slurmd
    conf GresTypes=gpu
    touch "$CLUSTER"/gpu{0..7}
    node_conf "Gres=gpu:$1:$2" "${@:3}"
    for node in "${@:3}"; do
        echo "NodeName=$node Name=gpu Type=$1 File=$CLUSTER/gpu[0-$(($2 - 1))]"
    done >>"$CLUSTER/gres.conf"
}

sockets_per_node() { sockets=$1; }

threads_per_core() { threads=$1; }

# cgroup_conf LINE...: adds to cgroup.conf. With no such line, Slurm leaves cgroups alone.
cgroup_conf() { cgroup_lines+=("$@"); }

# policy LINE...: writes espalier.yaml.
policy() { printf '%s\n' "$@" >"$CLUSTER/espalier.yaml"; }

# topology LINE...: writes topology.conf, in place of the drawing's switches.
topology() { printf '%s\n' "$@" >"$CLUSTER/topology.conf"; }

# Every node hangs on two leaves, one in each of two networks. For three drawn leaves of 3 nodes.
two_rails() {
    topology SwitchName={A,A2}' Nodes=n[1-3]' SwitchName={B,B2}' Nodes=n[4-6]' \
        SwitchName={C,C2}' Nodes=n[7-9]' \
        'SwitchName=T Switches=A,B,C' 'SwitchName=T2 Switches=A2,B2,C2'
}

# With no such line Slurm has no tree; the name of that plugin differs between versions.
no_topology() { conf '#TopologyPlugin='; }

# slurm_is_at_least 24.11
slurm_is_at_least() {
    local version
    version=$(slurmctld -V)
    printf '%s\n' "$1" "${version##* }" | sort --version-sort --check=quiet
}

slurm_home() {
    hash slurmd
    echo "${BASH_CMDS[slurmd]%/*/*}"
}

stock_plugin_dir() {
    local found home
    home=$(slurm_home)
    for found in "$home"/lib/*/slurm-wlm "$home"/lib*/slurm; do
        if [[ -f $found/select_cons_tres.so ]]; then
            echo "$found"
            return
        fi
    done
    fail "cannot find Slurm's own plugins"
}

default_lines() {
    cat <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${ports[1]}
SlurmdPort=${ports[0]}
SlurmUser=root
AuthInfo=socket=$CLUSTER/munge.socket
StateSaveLocation=$CLUSTER/state
SlurmctldPidFile=$CLUSTER/slurmctld.pid
SlurmdPidFile=$CLUSTER/%n.pid
SlurmdSpoolDir=$CLUSTER/spool/%n
SlurmdParameters=config_overrides
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
ReturnToService=2
KillWait=1
SchedulerParameters=$eager_scheduling
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1
TopologyPlugin=topology/tree
PartitionName=all Nodes=ALL Default=YES DefaultTime=60
END
    # Slurm cannot be told an address to listen on, only to use that of the host's name.
    if [[ $(getent ahostsv4 "$HOSTNAME") == '127.0.0.1 '* ]]; then
        echo CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
    fi
    # A node that was busy at a restart of the controller is asked again after a third of this.
    [[ -z $real_nodes ]] || echo SlurmdTimeout=60
    # A ping that is never answered never times out, and a job whose prolog never ends is never
    # sent to a node: it holds its resources, and gives them back at once when cancelled.
    [[ -n $real_nodes ]] ||
        printf '%s\n' SlurmdTimeout=0 MessageTimeout=3000 "PrologSlurmctld=$CLUSTER/endless"
    [[ -z $prefix ]] ||
        printf '%s\n' "PluginDir=$prefix/lib/espalier:$(stock_plugin_dir)" JobSubmitPlugins=espalier
}

# Each core comes with 1000 MB.
node_lines() {
    local node reach=State=IDLE
    for node in "${!node_cores[@]}"; do
        [[ -z $real_nodes ]] || reach=Port=${ports[node + 1]}
        echo "NodeName=DEFAULT $reach RealMemory=$((node_cores[node] * 1000)) ThreadsPerCore=$threads"
        echo "NodeName=n$node NodeAddr=127.0.0.1 Sockets=$sockets" \
            "CoresPerSocket=$((node_cores[node] / sockets))${node_settings[node]-}"
    done
}

write_gres_conf() {
    local node
    touch "$CLUSTER"/gpu{0..7}
    for node in "${!node_gpus[@]}"; do
        echo "NodeName=n$node Name=gpu File=$CLUSTER/gpu[0-$((node_gpus[node] - 1))]"
    done >"$CLUSTER/gres.conf"
}

cgroup_conf_lines() {
    if ((${#cgroup_lines[@]})); then
        printf '%s\n' "${cgroup_lines[@]}"
    elif slurm_is_at_least 24.05; then
        echo CgroupPlugin=disabled
    else
        # Older versions have no "disabled", but their v1 plugin does nothing unless it is used.
        echo CgroupPlugin=cgroup/v1
    fi
}

write_site() {
    mkdir -p "$CLUSTER"/{state,spool}
    printf '#!/bin/sh\nexec sleep infinity\n' >"$CLUSTER/endless"
    chmod +x "$CLUSTER/endless"
    {
        node_lines
        { default_lines && printf '%s\n' "${site_lines[@]}"; } | awk '
            { key = $1; sub(/^#/, "", key) }
            key !~ /^(PartitionName|NodeName)=/ { sub(/=.*/, "", key) }
            !(key in line) { order[++count] = key }
            { line[key] = $0 }
            END { for (i = 1; i <= count; i++) print line[order[i]] }'
    } >"$CLUSTER/slurm.conf"
    echo "${prefix:+required $prefix/lib/espalier/spank_espalier.so}" >"$CLUSTER/plugstack.conf"
    [[ -f $CLUSTER/topology.conf ]] || topology "$drawn_topology"
    ((${#node_gpus[@]} == 0)) || write_gres_conf
    [[ -z $real_nodes ]] || cgroup_conf_lines >"$CLUSTER/cgroup.conf"
}
