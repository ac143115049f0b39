#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Espalier built from headers that have Slurm's version number and other structures. Runs in
# docker/toolbox, whose build it borrows.
# shellcheck disable=SC2154 # The harness sets job.

load ../controller/harness

# rebuild_with SCRIPT: installs a build from a copy of the headers that sed has changed so. Only the
# C files see them, and are compiled again.
rebuild_with() {
    local source build=$CLUSTER/build/meson plugins
    source=$(echo /usr/local/src/espalier/slurm-*)
    cp -a "$source" headers
    find headers/{slurm,src} -name '*.h' -exec sed -i -E "$1" {} +
    ! diff -rq "$source" headers >/dev/null || fail "no header has changed" || return
    # The build knows its sources as ../../src.
    mkdir build
    ln -s /src src
    cp -a /build/meson "$build"
    mapfile -t plugins < <(cd "$build" && find plugins -type f \
        \( -name 'libespalier-controller.so' -o -name 'select_*.so' -o -name 'topology_*.so' \))
    ninja -C "$build" -t commands "${plugins[@]}" | grep -E -- '-o plugins/|libespalier-slurm-controller\.a' |
        grep -vE '\.cpp$' | sed "s|$source|$CLUSTER/headers|g; s/^[^ ]*ccache //; s/ -O2 -g / /; s/ -Werror / /" |
        (cd "$build" && bash -e)
    copy_installation "$CLUSTER/copy"
    cp "${plugins[@]/#/$build/}" copy/lib/espalier
    export LD_LIBRARY_PATH=$CLUSTER/copy/lib
}

# stops_for TYPE SCRIPT
stops_for() {
    rebuild_with "$2"
    prepare_cluster '[8 8]'
    controller_refuses_to_start
    logged 'espalier: built from headers that do not match' "$1" -Dslurm_source
}

# Prints a script that puts a field ahead of the one with this declaration.
field_before() { echo "s/^\\s*$1;/char vendor[24]; &/"; }

@test "headers that differ only in their comments are accepted" {
    rebuild_with 's/Copyright/Copyleft/'
    cluster '[8 8]'
    lands_on '[1 1]' -N2
}

@test "a job record with another field stops the controller before its first job" {
    stops_for job_record_t "$(field_before 'char \*system_comment')"
}

@test "so does one that lacks a field" {
    stops_for job_record_t '/^struct job_record \{/,/^\};/s/char \*tres_freq;//'
}

@test "so do other details of a job" {
    stops_for job_details_t "$(field_before 'uint32_t usable_nodes')"
}

@test "so does another description of a job" {
    stops_for job_desc_msg_t '/^typedef struct job_descriptor/,/job_desc_msg_t;/s/char \*partition;/char vendor[24]; &/'
}

@test "so does another node record" {
    stops_for node_record_t "$(field_before 'bitstr_t \*node_spec_bitmap')"
}

@test "so does a node record of the right size with two fields swapped" {
    stops_for node_record_t '/^struct node_record \{/,/^\};/{s/uint32_t magic;/uint32_t weight;/;t;s/uint32_t weight;/uint32_t magic;/}'
}

@test "so does another partition record" {
    stops_for part_record_t "$(field_before 'bitstr_t \*allow_qos_bitstr')"
}

@test "so does another switch record" {
    stops_for switch_record_t "$(field_before 'uint16_t +\*switch_index')"
}

@test "so does another table of the select plugin" {
    stops_for node_use_record_t 's/^\} node_use_record_t;/char vendor[24]; &/'
}

@test "so do other settings" {
    stops_for slurm_conf_t "$(field_before 'char \*plugindir')"
}

@test "queued jobs outlive a start that is refused" {
    cluster '[8 8]'
    submit -H
    stop_controller
    rebuild_with "$(field_before 'char \*system_comment')"
    controller_refuses_to_start
    logged job_record_t
    use_espalier
    start_controller
    scontrol release "$job"
    runs_on "$job" '[1 0]' '[0 1]'
}
