#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The espalier command on files: import, map and place offline, mpi, and its manners.
# shellcheck disable=SC2016,SC2154 # Other shells expand the quoted scripts; the harness and bats set the variables.

load harness

# dump CABLE...: each is A=B. A name in capitals is a switch, and any other HOST:ADAPTER.
dump() { python3 -IS "$HARNESS/dump.py" "$@" >dump.txt; }

compute=(n{1,2}:mlx5_0=A n{3,4}:mlx5_0=B {A,B}"="{S,U})

# controller_takes FILE: a real one starts with it, with all the nodes that it lists.
controller_takes() {
    cp "$1" topology.conf
    site '[8]'
    sed -n 's/.* Nodes=//p' "$1" | xargs -n 1 scontrol show hostnames | sort -u | grep -vx n1 |
        sed 's/.*/NodeName=& NodeAddr=127.0.0.1/' >nodes.conf
    conf "Include $CLUSTER/nodes.conf"
    prepare_cluster '[8]'
    start_controller
    equal "$(scontrol show topology | grep -c ^SwitchName)" "$(wc -l <"$1")"
    lacks "$(controller_log)" 'Invalid hostnames'
    stop_daemons
}

@test "a fat tree imports with its spines, and without a warning" {
    dump "${compute[@]}"
    run -0 espalier import ibnetdiscover dump.txt
    equal "${lines[*]}" 'SwitchName=A Nodes=n[1-2] SwitchName=B Nodes=n[3-4] SwitchName=S Switches=A,B SwitchName=U Switches=A,B'
    equal "$(sed 's/$/ \r/; s/^Switch/SWITCH/; s/^Ca/ca/; 1s/^/\xef\xbb\xbf/' dump.txt | espalier import ibnetdiscover -)" "$output"
}

@test "a storage switch gets a warning, and --adapters leaves it out" {
    dump "${compute[@]}" n{1..4}:mlx5_1=STORE STORE=S
    run -0 espalier import ibnetdiscover dump.txt
    contains "$output" 'warning: switch STORE has the hosts of several other leaves' --adapters
    run -0 --separate-stderr espalier import ibnetdiscover --adapters 'mlx5_0' dump.txt
    equal "$(grep Nodes= <<<"$output" | xargs)" 'SwitchName=A Nodes=n[1-2] SwitchName=B Nodes=n[3-4]'
    lacks "$output" STORE
    contains "$stderr" 'left out 4 adapters'
    fails_in_one_line 1 'matches no adapter' import ibnetdiscover --adapters 'hfi*' dump.txt
}

@test "a ring of leaves becomes a tree, and separate fabrics get no root" {
    dump n1:hca=A n2:hca=B n3:hca=C A=B B=C C=A n4:hca=D
    espalier import ibnetdiscover dump.txt >imported 2>warnings
    equal "$(grep Switches= imported)" 'SwitchName=A-up Switches=A,B,C'
    contains "$(<warnings)" 'cycles' 'no switch is above all 4 hosts'
    controller_takes imported
}

@test "the dumps of real sites import to files that a controller starts with" {
    [[ -n ${ESPALIER_DATA-} ]] || skip "ESPALIER_DATA does not name a folder with ibnetdiscover/*.txt"
    for file in "$ESPALIER_DATA"/ibnetdiscover/*.txt; do
        espalier import ibnetdiscover "$file" >imported
        espalier check --topology imported
        controller_takes imported
    done
}

@test "a missing, empty, binary or truncated file gets one line" {
    dump "${compute[@]}"
    head -n 10 dump.txt >truncated
    : >empty
    head -c 4096 /bin/sh >binary
    for file in missing empty binary truncated; do
        fails_in_one_line 1 "$file" import ibnetdiscover "$file"
        fails_in_one_line 1 "$file" map --topology "$file"
        fails_in_one_line 1 "$file" place --topology "$file"
    done
    for file in missing empty binary; do fails_in_one_line 1 "$file" check --topology "$file"; done
    for file in missing binary; do fails_in_one_line 1 "$file" check --config "$file"; done
    topology 'SwitchName=A Nodes=a[1-60000]b[1-60000]'
    fails_in_one_line 1 'more than 1000000 names' map --topology topology.conf
}

@test "the map of ten thousand nodes fits a screen, and is in colour only on a terminal" {
    for leaf in {0..499}; do echo "SwitchName=l$leaf Nodes=n[$((leaf * 20))-$((leaf * 20 + 19))]"; done >topology.conf
    for pod in {0..19}; do echo "SwitchName=p$pod Switches=l[$((pod * 25))-$((pod * 25 + 24))]"; done >>topology.conf
    echo 'SwitchName=top Switches=p[0-19]' >>topology.conf
    map=("$ESPALIER_PREFIX/bin/espalier" map --topology topology.conf --busy 'n[1-30]')
    run -0 "${map[@]}"
    between 6 "${#lines[@]}" 20
    matches "$output" 'p\[1-19\] +\.{24} +0/500 CPUs, 500 nodes; each of 19'
    lacks "$output" $'\e'
    contains "$(TERM=xterm script -qec "${map[*]@Q}" /dev/null </dev/null)" $'\e['
    lacks "$(TERM=xterm NO_COLOR=1 script -qec "${map[*]@Q}" /dev/null </dev/null)" $'\e'
}

@test "place works from a topology and a policy alone" {
    topology 'SwitchName=A Nodes=n[1-4]' 'SwitchName=B Nodes=n[5-8]' 'SwitchName=T Switches=A,B'
    echo 'placement: {levels: [rack, room]}' >other.yaml
    offline=(place --topology topology.conf --config other.yaml --cores 16)
    equal "$(espalier "${offline[@]}" --busy n1 -n64)" 'n[5-8]: level 1 (rack B), 1 leaf, 4 nodes'
    equal "$(espalier "${offline[@]}" --busy n1,n5 -n64 --span=rack --json | json 'j["starts_now"]')" False
    fails_in_one_line 1 'the largest, A, has 64 CPUs' "${offline[@]}" -n65 --span=rack
    fails_in_one_line 2 "'many' is not a number" "${offline[@]}" -n many
}

@test "mpi lists the stacks, keeps a choice, and sets a shell up" {
    mkdir -p "it's/bin" home
    policy 'mpi:' '  default: {stack: a}' '  stacks:' '    a: {kind: openmpi, prefix: /usr}' \
        "    b: {kind: mpich, prefix: \"$CLUSTER/it's\", aliases: [bee]}"
    site '[8]'
    export HOME=$CLUSTER/home
    matches "$(espalier mpi list)" '^\* a +openmpi'
    espalier mpi use Bee
    equal "$(<home/.mpi-selector)" b
    equal "$(espalier mpi list --json | json '[s["name"] for s in j["stacks"] if s["selected"]]')" "['b']"
    before=$PATH
    eval "$(espalier mpi env)"
    equal "$PATH" "$CLUSTER/it's/bin:$before"
    eval "$(espalier mpi env none)"
    equal "$PATH" "$before"
    fails_in_one_line 1 "unknown MPI stack 'c'" mpi use c
}

@test "each command has help with examples, a place in the manual, and completion" {
    contains "$(espalier --version)" "Slurm $(slurmctld -V | cut -d ' ' -f 2)"
    for command in check setup map explain update place pools report replay import mpi; do
        contains "$(espalier "$command" --help)" Examples:
        grep -q "^.SS $command" "$ESPALIER_PREFIX/share/man/man1/espalier.1"
    done
    fails_in_one_line 2 "did you mean 'explain'" explian 1
    fails_in_one_line 2 "unknown option '--jsn'" pools --jsn
    equal "$(bash -c 'source "$0/share/bash-completion/completions/espalier"; COMP_WORDS=(espalier map --sv) COMP_CWORD=2
        _espalier "$0/bin/espalier"; echo "${COMPREPLY[@]}"' "$ESPALIER_PREFIX")" --svg
}
