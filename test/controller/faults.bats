#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Each fault strikes while jobs run and wait. None may be lost, and the waiting ones keep their terms.
# shellcheck disable=SC2034,SC2154 # The harness shares its variables.
# bats file_tags=unsanitized,slow

load harness

# Slurm writes its state a few seconds after a change; what it has not written, no plugin can keep.
state_is_saved() {
    touch marker
    scontrol update JobId="$next_member" Comment=saved
    eventually test state/job_state -nt marker
    eventually grep -qa saved state/job_state
}

kill_controller() {
    state_is_saved
    kill -KILL "$(<slurmctld.pid)"
    eventually controller_has_ended
}

@test "kill -9 of the controller" {
    busy_cluster
    kill_controller
    start_controller
    eventually nodes_are_up
    nothing_is_lost
}

@test "kill -9 of a slurmd" {
    busy_cluster start_controller start_lone_nodes
    kill -KILL "$(<n1.pid)" "$(<n3.pid)"
    for node in 1 3; do keep slurmd slurmd -D -N "n$node"; done
    nothing_is_lost
}

@test "failover to a backup controller, which finds the policy missing" {
    # 127.0.0.1 and 127.0.0.2, each as one number: host names that need no lookup.
    cc -shared -fPIC -o host_name.so "$HARNESS/host_name.c"
    start_primary() { LD_PRELOAD=$CLUSTER/host_name.so HOST_NAME=2130706433 start_controller; }
    conf 'SlurmctldHost=2130706433(127.0.0.1)' 'slurmctldhost=2130706434(127.0.0.2)' SlurmctldTimeout=10 \
        CommunicationParameters=NoCtldInAddrAny
    busy_cluster start_primary
    primary=$(<slurmctld.pid)
    rm slurmctld.pid
    keep backup env "LD_PRELOAD=$CLUSTER/host_name.so" HOST_NAME=2130706434 slurmctld -D
    backup=$!
    eventually grep -q 'in background mode' backup.log
    rm espalier.yaml
    state_is_saved
    kill -KILL "$primary"
    eventually grep -q 'Running as primary controller' backup.log
    controller=$backup
    eventually nodes_are_up
    contains "$(<backup.log)" 'policy from the saved copy'
    # A backup of 22.05 counts no pass of its main scheduler, with or without Espalier.
    slurm_is_at_least 24.11 || sole_scheduler=backfill
    nothing_is_lost
}

@test "a reconfiguration with a changed topology" {
    busy_cluster
    topology 'SwitchName=X Nodes=n1,n4' 'SwitchName=Y Nodes=n2,n3' 'SwitchName=T Switches=X,Y'
    reconfigure
    nothing_is_lost '[0 +][+ 0]'
}

@test "a reconfiguration with a changed policy" {
    busy_cluster
    echo 'placement: {levels: [rack, room], weights: after-switches}' >>espalier.yaml
    reconfigure
    nothing_is_lost
    eventually comment_has "$next_wide" '(rack '
}

@test "a reconfiguration and a restart with a broken policy" {
    busy_cluster
    policy 'pools: [{name: special, cores: '
    reconfigure
    logged espalier.yaml:
    restart_controller
    nothing_is_lost
}

@test "a node goes down" {
    conf ReturnToService=0
    busy_cluster
    scontrol update NodeName=n1 State=DOWN Reason=test
    eventually job_is "$wide" PENDING
    scontrol update JobId="$wide" StartTime=now
    stays_pending "$wide"
    stays_pending "$next_wide"
    scontrol hold "$next_wide"
    scontrol update NodeName=n1 State=RESUME
    # Slurm may hold a requeued job back until its credential has expired.
    PATIENCE=150 runs_on "$wide" '[7 7][0 0]'
    scontrol release "$next_wide"
    cancel "$wide" "$member"
    runs_on "$next_wide" '[+ +][0 0]'
    runs_on "$next_member" '[0 0][1 0]'
}

@test "Espalier is removed and added again" {
    busy_cluster
    scontrol hold "$next_wide,$next_member"
    use_stock
    restart_controller
    use_espalier
    restart_controller
    scontrol release "$next_wide,$next_member"
    nothing_is_lost
}

@test "plugins built for another Slurm stop the controller before it touches a job" {
    busy_cluster
    stop_controller
    copy_installation "$CLUSTER/other"
    for plugin in other/lib/espalier/{select,job_submit}_*.so; do
        address=$(nm --dynamic "$plugin" | awk '$3 == "plugin_version" { print $1 }')
        printf '\143' | dd of="$plugin" bs=1 seek=$((16#$address)) conv=notrunc status=none
    done
    controller_refuses_to_start
    logged 'Incompatible Slurm plugin' .99
    run -1 espalier check
    contains "$output" 'was built for Slurm' rebuild
    use_espalier
    start_controller
    eventually nodes_are_up
    nothing_is_lost
}

@test "a configless cluster is reconfigured and restarted" {
    # Before they have a configuration, Slurm's programs know only munge's usual socket.
    mkdir -p /run/munge
    ln -s "$CLUSTER/munge.socket" /run/munge/munge.socket.2 || skip "this host runs a munged of its own"
    start_configless_nodes() {
        for node in 1 2 3 4; do
            keep slurmd env -u SLURM_CONF slurmd -D -N "n$node" --conf-server "127.0.0.1:${ports[1]}"
        done
        eventually nodes_are_up
    }
    conf SlurmctldParameters=enable_configless
    busy_cluster start_controller start_configless_nodes
    reconfigure
    restart_controller
    nothing_is_lost
    cancel "$blocker" "$next_wide"
    configless() { env -u SLURM_CONF "SLURM_CONF_SERVER=127.0.0.1:${ports[1]}" timeout 60 "$@"; }
    equal "$(configless srun -Q -N2 -n14 -x n1 --span=leaf printenv SLURM_NODELIST | uniq)" 'n[3-4]'
    contains "$(configless "$ESPALIER_PREFIX/bin/espalier" explain "$next_member")" n3
}

start_sabotaged_controller() {
    c++ -std=c++20 -shared -fPIC -I"$ESPALIER_PREFIX/include/espalier" -o saboteur.so "$HARNESS/saboteur.cpp"
    LD_PRELOAD=$CLUSTER/saboteur.so ESPALIER_SABOTAGE=$CLUSTER/sabotage start_controller
}

sabotage() { echo "$*" >sabotage.new && mv sabotage.new sabotage; }

@test "the solver throws: Slurm places plain jobs, and a span is not broken" {
    busy_cluster start_sabotaged_controller
    sabotage throw 0
    stays_pending "$next_wide"
    scontrol hold "$next_wide"
    submit -n7
    runs_on "$job" '[0 0][7 0]'
    cancel "$job"
    logged 'espalier: internal error' sabotage
    scontrol release "$next_wide"
    rm sabotage
    nothing_is_lost
}

@test "each of the solver's allocations fails in turn" {
    prepare_cluster '([8 8][8 0])([8 4][8 0])'
    start_sabotaged_controller
    occupy_as_drawn
    # Held, or a scheduler's pass would take the failure that is meant for the allocation.
    submit --hold -N2 -n16 --span=leaf
    waiting=$job
    for ((nth = 1; ; nth++)); do
        sabotage solver "$nth"
        mark_log
        allocate -N3 -n18
        scancel "$job"
        [[ $(controller_log) == *bad_alloc* ]] || break
    done
    at_least "$nth" 10
    rm sabotage
    scontrol release "$waiting"
    runs_on "$waiting" '([8 8][0 0])([0 0][0 0])'
}

@test "allocations fail all over the plugins" {
    busy_cluster start_sabotaged_controller
    accepted=()
    for period in 2 7 23 61 149 401 1009; do
        sabotage anywhere "$period"
        for options in -n2 '-N2 --span=leaf' '-p one' --whole-nodes; do
            # shellcheck disable=SC2086 # Several options.
            if submit --begin=now+1hour $options; then accepted+=("$job"); fi
        done
        scontrol update PartitionName=two MaxTime="$period"
        stays_pending "$next_wide"
    done
    logged 'espalier: internal error' bad_alloc
    rm sabotage
    for id in "${accepted[@]}"; do job_is "$id" PENDING; done
    nothing_is_lost
}

teardown() {
    [[ $(readlink /run/munge/munge.socket.2) != "$CLUSTER"/* ]] || rm /run/munge/munge.socket.2
    harness_teardown
}
