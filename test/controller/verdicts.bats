#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# espalier check and setup against a real controller's start, and offline commands against its tables.
# ESPALIER_SEED and ESPALIER_FILE_SETS give other drawn files, or more; ESPALIER_VERBOSE shows each finding.
# shellcheck disable=SC2154 # The harness and bats set the variables.

load harness

# agrees_on_drawn_files COUNT [PART PARTS]
agrees_on_drawn_files() {
    prepare_cluster '[8]'
    write_site
    run python3 -B "$BATS_TEST_DIRNAME/verdicts/compare.py" "${ESPALIER_SEED:-1}" "${ESPALIER_FILE_SETS:-$1}" "${2-1}" "${3-1}" 3>&-
    echo "# ${output##*$'\n'}" >&3
    [[ -z ${ESPALIER_VERBOSE-} ]] || echo "$output" >&3
    ((status == 0)) || fail "$output"
}

# bats test_tags=slow
@test "check fails just when the controller does not start, and warns of what it logs" {
    agrees_on_drawn_files 16
}

# In parts, since each mostly waits for its controller.
# bats test_tags=long
@test "check agrees with the controller on every listed change and on mixtures, part 1" { agrees_on_drawn_files 400 1 4; }

# bats test_tags=long
@test "check agrees with the controller on every listed change and on mixtures, part 2" { agrees_on_drawn_files 400 2 4; }

# bats test_tags=long
@test "check agrees with the controller on every listed change and on mixtures, part 3" { agrees_on_drawn_files 400 3 4; }

# bats test_tags=long
@test "check agrees with the controller on every listed change and on mixtures, part 4" { agrees_on_drawn_files 400 4 4; }

last_line() { wc -l <"$1"; }

@test "an undefined node and a removed key are errors on their lines, in an included file too" {
    site '[8 8]'
    echo 'Include more.conf' >>slurm.conf
    printf '%s\n' '# more' 'PartitionName=wide Nodes=n[1-4]' >more.conf
    run -1 espalier check
    contains "$output" 'more.conf:2: error: partition wide names n[3-4], which no NodeName'
    echo MemLimitEnforce=yes >>slurm.conf
    run -1 espalier check
    contains "$output" "slurm.conf:$(last_line slurm.conf): error: this Slurm has no key 'MemLimitEnforce'" \
        'more.conf:2: error: partition wide'
    echo 'ConstrainMemory=yes' >cgroup.conf
    site '[8 8]'
    run -1 espalier check
    contains "$output" "cgroup.conf:1: error: this Slurm has no key 'ConstrainMemory'"
}

@test "the lines of setup lead from select/linear to a controller that starts" {
    use_stock
    conf SelectType=select/linear SelectTypeParameters=CR_Memory PrologFlags=NoHold JobAcctGatherParams=OverMemoryKill
    prepare_cluster '[8 8]'
    write_site
    espalier setup --json >setup.json
    equal "$(json '[n["line"] for n in j["needed"] if "Select" in n["line"]]' <setup.json)" \
        "['SelectType=select/cons_tres', 'SelectTypeParameters=CR_Core_Memory']"
    mapfile -t new < <(json '"\n".join(n["line"] for n in j["needed"] + j["for_memory"] if "slurm.conf" in n["file"])' <setup.json)
    echo ConstrainRAMSpace=yes >cgroup.conf
    conf "${new[@]}"
    start_controller
    json 'j["needed"][-1]["line"]' <setup.json >plugstack.conf
    espalier check
    sed -i 's/=CR_Core_Memory/=CR_Memory/' slurm.conf
    run -1 espalier check
    contains "$output" 'error: select/cons_tres needs one of CR_CPU, CR_Core and CR_Socket'
}

@test "a topology.conf of one comment is a warning, and a topology.yaml is read with any Slurm" {
    topology '# to come'
    site '[8 8 8 8]'
    if ! slurm_is_at_least 25.05; then
        run -0 espalier check
        contains "$output" 'topology.conf:1: warning: the file defines no switch'
    fi
    printf '%s\n' '- topology: main' '  tree:' '    switches:' '      - {switch: A, nodes: "n[1-2]"}' \
        '      - {switch: B, nodes: "n[3-4]"}' '      - {switch: T, children: "A,B"}' >topology.yaml
    equal "$(espalier check --topology topology.yaml)" 'no errors'
    contains "$(espalier place --topology - --busy n1 -N2 <topology.yaml)" 'n[3-4]' 'leaf B'
    slurm_is_at_least 25.05 || contains "$(espalier check)" 'topology.yaml:1: warning: only Slurm 25.05 and later'
    sed -i 's/A,B/A,C/' topology.yaml
    fails_in_one_line 1 'topology.yaml:6: error: T lists C, which is not defined' check --topology topology.yaml
}

@test "check contacts no daemon and changes no file, as root or as a user" {
    gpus 2 n1 n2
    node_conf State=CLOUD n2
    site '[8 8]'
    mkdir -m 777 open
    echo 'ConstrainCores=yes' >cgroup.conf
    conf "StateSaveLocation=$CLUSTER/open/state" "SlurmctldLogFile=$CLUSTER/open/log" "SlurmctldPidFile=$CLUSTER/open/pid" \
        "SlurmSchedLogFile=$CLUSTER/open/sched" SlurmSchedLogLevel=1 JobCompType=jobcomp/filetxt "JobCompLoc=$CLUSTER/open/jobs" \
        AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=127.0.0.1 AccountingStoragePort=2 \
        MessageTimeout=10
    write_site
    as_nobody true
    cc -shared -fPIC -o no_sockets.so "$BATS_TEST_DIRNAME/verdicts/no_sockets.c"
    files() { find "$CLUSTER" -printf '%p %T@ %m %U\n'; }
    before=$(files)
    for runner in command as_nobody; do
        run -0 "$runner" env LD_PRELOAD="$CLUSTER/no_sockets.so" prefix/bin/espalier check
        lacks "$output" warning
    done
    equal "$(files)" "$before"
    run -9 env LD_PRELOAD="$CLUSTER/no_sockets.so" sinfo
}

@test "offline commands see the nodes and partitions that the controller does" {
    topology 'SwitchName=A Nodes=n1,a[1-2]' 'SwitchName=B Nodes=b[8-10],c1,d1' 'SwitchName=T Switches=A,B'
    cat >more.conf <<'END'
NodeName=DEFAULT State=IDLE RealMemory=4000 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2
NodeName=b[8-10] NodeAddr=127.0.0.1,127.0.0.1,127.0.0.1 CPUs=8 Features=fast,ib CpuSpecList=0-1
NodeName=a[1-2] NodeAddr=127.0.0.1,127.0.0.1 CPUs=4 Features=faster
NodeName=c1 NodeAddr=127.0.0.1 CoresPerSocket=3 ThreadsPerCore=1 Features=fast
NodeName=d1 NodeAddr=127.0.0.1 State=DOWN
NodeSet=quick Feature=fast
NodeSet=ends Nodes=a1,c1
PartitionName=DEFAULT Nodes=quick
PartitionName=inherits
PartitionName=sets Nodes=ends,b9
END
    conf "Include $CLUSTER/more.conf"
    pools 'name: special, cores: 1, partitions: [sets]'
    cluster '[8]'
    equal "$(espalier map --topology topology.conf --lines 99 | tail -n +2)" "$(espalier map --lines 99 | tail -n +2)"
    for name in inherits sets; do
        read -r count nodes < <(sinfo -h -p "$name" -o '%D %N')
        contains "$(espalier place --topology topology.conf -p "$name" -N "$count")" "$nodes: "
        run -1 espalier place --topology topology.conf -p "$name" -N $((count + 1))
    done
}
