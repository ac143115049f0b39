#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Putting Espalier into a cluster, changing the cluster under it, and taking it out.
# shellcheck disable=SC2154 # The harness sets job.

load harness

@test "the controller refuses to start when Slurm's own plugins come first in PluginDir" {
    conf "PluginDir=$(stock_plugin_dir):$ESPALIER_PREFIX/lib/espalier"
    prepare_cluster '[8 8]'
    controller_refuses_to_start
    logged espalier PluginDir
}

refuses_to_start_without() {
    copy_installation "$CLUSTER/copy"
    rm "copy/lib/espalier/$1"
    prepare_cluster '[8 8]'
    controller_refuses_to_start
    logged espalier PluginDir
}

@test "the controller refuses to start without the select shadow" {
    refuses_to_start_without select_cons_tres.so
}

@test "the controller refuses to start without the topology shadow" {
    slurm_is_at_least 24.11 || skip "this Slurm chooses nodes in its select plugin"
    refuses_to_start_without topology_tree.so
}

@test "the controller refuses to start with another SelectType" {
    conf SelectType=select/linear SelectTypeParameters=CR_Memory
    no_topology
    prepare_cluster '[8 8]'
    controller_refuses_to_start
    logged espalier cons_tres
}

# bats test_tags=unsanitized
@test "an installation works when it is moved elsewhere" {
    copy_installation "$CLUSTER/elsewhere"
    cluster '[1 1][8 0][8 0]'
    lands_on '[0 0][8 0][8 0]' -n16 --span=2
    mapped=$(grep -o '/.*espalier.*\.so.*' "/proc/$(<slurmctld.pid)/maps")
    run -1 grep -v "^$CLUSTER/elsewhere/" <<<"$mapped"
}

@test "a moved command finds its own parser, and says so if that is gone" {
    partition wide 'Nodes=n[1-3]'
    site '[8 8]'
    cp -a "$ESPALIER_PREFIX" 'moved here'
    ln -s 'moved here/bin/espalier' link
    run -1 ./link check
    contains "$output" 'error: partition wide names n3'
    for part in libespalier-parser.so espalier-parser; do
        rm "moved here/lib/espalier/$part"
        run ./link check
        matches "$output" "warning: only the syntax of this file was checked: .*$part"
    done
}

# bats test_tags=unsanitized
@test "each plugin exports only what Slurm looks up" {
    command -v nm >/dev/null || skip "nm is not installed"
    declare -A entry_points=(
        [select]='select_p_.*'
        [topology]='topology_p_.*|supports_exclusive_topo'
        [job]='job_submit|job_modify'
        [spank]='slurm_spank_.*|spank_options|spank_plugin_version'
    )
    for plugin in "$ESPALIER_PREFIX"/lib/espalier/{select,topology,job_submit,spank}_*.so; do
        # Only newer versions of Slurm need a topology shadow.
        [[ -f $plugin || $plugin != */topology_* ]] || continue
        name=${plugin##*/}
        exported=$(nm --dynamic --defined-only --just-symbols "$plugin")
        contains "$exported" plugin_type
        expected="plugin_(name|type|version|id)|init|fini|${entry_points[${name%%_*}]}"
        equal "$name:$(grep -vxE "$expected" <<<"$exported")" "$name:"
    done
}

@test "Espalier works after another job_submit plugin, on what that one has changed" {
    conf JobSubmitPlugins=all_partitions,espalier
    partition all Default=YES 'Nodes=n[1-2]'
    partition wide 'Nodes=n[3-5]'
    cluster '[8 8][8 8 8]'
    submit -N3 --span=leaf
    runs_on "$job" '[0 0][1 1 1]'
}

@test "a changed topology applies after a reconfiguration" {
    with_slurmd
    cluster '[8 0][8 8]'
    lands_on '[0 0][1 1]' -N2
    topology 'SwitchName=X Nodes=n1,n3' 'SwitchName=Y Nodes=n2,n4' 'SwitchName=T Switches=X,Y'
    reconfigure
    allocate -N2
    runs_on "$job" '[1 0][1 0]'
    eventually comment_has "$job" '(leaf X)'
}

@test "a job waiting for a leaf starts when a changed topology gives it one" {
    with_slurmd
    cluster '[8 0][8 0]'
    submit -N2 --span=leaf
    stays_pending "$job"
    topology 'SwitchName=X Nodes=n[1-4]'
    reconfigure
    runs_on "$job" '[1 0][1 0]'
}

@test "Espalier can be added while jobs run and wait" {
    with_slurmd
    use_stock
    cluster '[1 1 0]'
    submit -w n1
    running=$job
    runs_on "$running" '[1 0 0]'
    submit -n8
    waiting=$job

    use_espalier "$ESPALIER_PREFIX"
    restart_controller
    runs_on "$running" '[1 0 0]'
    vacate n3
    runs_on "$waiting" '[0 0 8]'
    eventually comment_has "$waiting" 'espalier: level 1'
    cancel "$running"
    lands_on '[1 1 0]' -n2
}

@test "Espalier can be removed while jobs run and wait" {
    with_slurmd
    cluster '[8 8][8 0][8 0]'
    submit -N2 --exclusive --span=leaf
    running=$job
    runs_on "$running" '[8 8][0 0][0 0]'
    submit -N2 --exclusive --span=leaf
    waiting=$job
    stays_pending "$waiting"

    use_stock
    restart_controller
    runs_on "$running" '[8 8][0 0][0 0]'
    runs_on "$waiting" '[0 0][8 0][8 0]'
    cancel "$running"
    lands_on '[8 8][0 0][0 0]' -N2 --exclusive
}
