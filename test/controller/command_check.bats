#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# espalier check and espalier setup.
# shellcheck disable=SC2154 # The harness and bats set the variables.

load harness

line_of() { grep -n -m 1 "$1" "$2" | cut -d : -f 1; }

@test "a sound site passes, with or without a controller" {
    with_slurmd
    seven_and_one
    cluster '[8 8][8 8]'
    run -0 espalier check
    lacks "$output" warning
    stop_controller
    equal "$(espalier check --json | json 'j["ok"], j["errors"], j["warnings"]')" '(True, 0, 0)'
}

@test "every mistake in topology.conf is reported at once, with its line and names" {
    topology 'SwitchName=leaf07 Nodes=c[01-04' 'SwitchName=spine Switches=leaf7' 'SwitchName=leaf07 Nodes=n1' \
        'SwitchName=a Switches=b' 'SwitchName=b Switches=a'
    run -1 espalier check --topology topology.conf
    matches "$output" 'topology.conf:1: error: [^;]*c\[01-04'
    matches "$output" "topology.conf:2: error: spine lists leaf7, which is not defined; [^:]*'leaf07'"
    matches "$output" 'topology.conf:3: error: switch leaf07 is defined twice'
    matches "$output" 'topology.conf:[45]: error: the switches form a cycle'
}

@test "a node on no switch gets a warning" {
    topology 'SwitchName=A Nodes=n[1-2],n9'
    site '[8 8 8]'
    run -0 espalier check
    contains "$output" "slurm.conf:$(line_of NodeName=n3 slurm.conf): warning: no switch lists node n3" \
        'topology.conf:1: warning: slurm.conf does not define node n9'
}

@test "PluginDir in the wrong order, or with a missing folder, is found before a restart" {
    right=$ESPALIER_PREFIX/lib/espalier:$(stock_plugin_dir)
    for wrong in "${right#*:}:${right%:*}" "$right:/no/such" "${right%:*}"; do
        conf "PluginDir=$wrong"
        site '[8]'
        run -1 espalier check
        contains "$output" "slurm.conf:$(line_of ^PluginDir slurm.conf): error: " "write PluginDir=$right"
    done
}

@test "plugins for another Slurm are found before a restart or an upgrade" {
    site '[8]'
    run -1 espalier check --slurm-version 23.02.7
    contains "$output" "was built for Slurm $(sinfo -V | cut -d ' ' -f 2), and Slurm 23.02.7 will not load it; rebuild"
    mkdir other
    echo 'const unsigned plugin_version = 0x170207;' | cc -shared -x c -o other/select_cons_tres.so -
    conf "PluginDir=$ESPALIER_PREFIX/lib/espalier:$CLUSTER/other"
    site '[8]'
    run -1 espalier check
    contains "$output" 'Slurm 23.02.7 will not load it'
}

@test "pam_systemd beside pam_slurm_adopt is a conflict" {
    conf PrologFlags=contain
    site '[8]'
    mkdir pam
    printf '%s\n' 'account required pam_slurm_adopt.so' '@include common-session' >pam/sshd
    printf '%s\r\n' '# sessions' '-session optional pam_systemd.so' >pam/common-session
    run -1 espalier check --pam-dir pam
    matches "$output" 'pam/common-session:2: error: pam_systemd .* pam_slurm_adopt \(pam/sshd:1\)'
    sed -i 's/^-/#/' pam/common-session
    espalier check --pam-dir pam
}

@test "every mistake in the policy is reported at once, with the nearest valid name" {
    three_partitions
    policy 'placment: {}' pools: '  - {name: big, cores: 8, partitions: [one]}' '  - {name: b, cores: 1, partitions: [tow]}' \
        'memory: {on_oom: job}'
    site '[8 8]'
    run -1 espalier check
    matches "$output" "espalier.yaml:1: error: [^:]*did you mean 'placement'"
    matches "$output" 'espalier.yaml:3: error: pool big[^/]* 8 '
    matches "$output" "espalier.yaml:4: error: .*did you mean 'two'"
    matches "$output" 'espalier.yaml:5: error: .*ConstrainRAMSpace=yes'
}

@test "the scheduler settings that a pool lacks are named" {
    partition one
    pools 'name: special, cores: 1, partitions: [one]'
    site '[8]'
    run -0 espalier check
    contains "$output" 'espalier.yaml:2: warning: ' PriorityTier=2 bf_min_prio_reserve=2
}

@test "a queued job that a new pool would leave no node is listed beforehand, and later blocks nobody" {
    with_slurmd
    three_partitions
    cluster '[0 0]'
    submit -p two -J wide -N1 --ntasks-per-node=8
    wide=$job
    submit -p two -c7
    pools 'name: special, cores: 1, partitions: [one]'
    run -0 espalier check
    contains "$output" "queued job $wide (wide) would wait" 'differs from the policy in force'
    lacks "$output" "queued job $job"
    reconfigure
    lacks "$(espalier check)" differs
    vacate n1
    runs_on "$job" '[7 0]'
    eventually comment_has "$wide" 'waiting for a change' 'pool special'
    contains "$(espalier explain "$wide")" 'waiting for a change' 'pool special'
}

@test "what setup prints leads from a stock cluster to a working one" {
    with_slurmd
    use_stock
    conf JobSubmitPlugins=require_timelimit
    cluster '[8][8 8]'
    run -1 espalier check
    run -0 espalier setup
    contains "$output" JobSubmitPlugins=require_timelimit,espalier 'restart slurmctld'
    stop_controller
    conf "$(grep ^PluginDir <<<"$output")" "$(grep ^JobSubmit <<<"$output")"
    start_controller
    eventually nodes_are_up
    grep ^required <<<"$output" >plugstack.conf
    espalier check
    contains "$(espalier setup)" 'has all the lines'
    lands_on '[0][8 8]' -t5 -n16 --span=leaf
}

@test "the site's files read the same as people save them" {
    seven_and_one
    site '[8 8][8 8]'
    echo 'ConstrainRAMSpace=yes' >cgroup.conf
    clean=$(espalier check)
    sed -i 's/^[A-Za-z]*=/\L&/; s/ /\t/g; s/$/  \r/' slurm.conf topology.conf cgroup.conf plugstack.conf
    sed -i 's/$/  \r/; 1s/^/\xef\xbb\xbf/; s/cores/Cores/' espalier.yaml
    equal "$(espalier check)" "$clean"
    for file in slurm.conf topology.conf cgroup.conf plugstack.conf; do
        sed -i '1s/^/\xef\xbb\xbf/' "$file"
        run -1 espalier check
        matches "$output" "$file:1: error: [^/]*(byte order mark|BOM)"
    done
}

# agrees_with_slurm: about the topology.conf in the cluster's folder.
agrees_with_slurm() {
    local ours=accepted theirs=accepted
    espalier check --topology topology.conf >/dev/null || ours=rejected
    prepare_cluster '[8 8 8 8]'
    launch_controller
    controller_answers || theirs=rejected
    stop_daemons
    equal "$ours" "$theirs" || fail "for: $(head -c 300 topology.conf)"
}

@test "topology.conf gets the verdict of a real controller, however it is written" {
    echo 'SwitchName=B Nodes=n[3-4]' >more.conf
    for text in 'switchname=A NODES=n[1-4] linkspeed=100 # all' 'SwitchName=A \\\n Nodes=n[1-2],\\\nn3' \
        "SwitchName=A Nodes=n1\nInclude $CLUSTER/more.conf\nSwitchName=T Switches=A,B" 'SwitchName=A\tNodes="n1,n2"  \r' \
        '\xef\xbb\xbfSwitchName=A Nodes=n1' 'SwitchName=A Nodes=n1 LinkSpeed=fast' 'SwitchName=A Nodes=n1 Speed=1' \
        'SwitchName=A Nodes=n1\nSwitchName=T Switches=A,B' 'SwitchName=A Nodes=n1\nSwitchName=A Nodes=n2'; do
        printf '%b\n' "$text" >topology.conf
        agrees_with_slurm
    done
}

@test "the files of real sites get the verdict of a real controller" {
    [[ -n ${ESPALIER_DATA-} ]] || skip "ESPALIER_DATA does not name a folder with topology-conf/*.conf"
    for file in "$ESPALIER_DATA"/topology-conf/*.conf; do
        cp "$file" topology.conf
        agrees_with_slurm
    done
}
