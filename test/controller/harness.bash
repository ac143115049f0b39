# SPDX-License-Identifier: GPL-2.0-or-later
# A private Slurm cluster for each test. Needs root.
#
#   load harness
#
#   @test "a job that fits one leaf stays on it" {
#       policy 'placement: {levels: [leaf, pod]}'    # site.bash: what differs from the defaults
#       cluster '([8 8][8 0])([8 0][8 0])'           # drawing.bash: the notation
#       lands_on '([8 8][0 0])([0 0][0 0])' -n16     # jobs.bash, checks.bash
#   }
#
# ESPALIER_PREFIX names the installed Espalier. Set it to "stock" to see what fails without it.
# This file defines setup and teardown; a test file with its own calls harness_setup and
# harness_teardown from them.

bats_require_minimum_version 1.5.0

HARNESS=${BASH_SOURCE[0]%.bash}
for part in checks drawing site daemons accounting jobs holdings pools gpus command busy; do
    load "$HARNESS/$part"
done

# To name the line that fails, bats notes the call stack before every command, at a third of this
# suite's CPU time. Let it do so in the test's own body only; `fail` names the calls below that.
trace_test_only() {
    set +o functrace
    # bats's own functions end the tracing at a failure, which only a traced function can do.
    # shellcheck disable=SC2046 # Several names.
    declare -ft ${BATS_TEST_NAME:+"$BATS_TEST_NAME"} $(compgen -A function bats_)
}

harness_setup() {
    trace_test_only
    ((EUID == 0)) || fail "these tests start Slurm's daemons, which needs root"
    [[ -n ${ESPALIER_PREFIX-} ]] || fail "set ESPALIER_PREFIX to the prefix Espalier is installed in"
    unset "${!SLURM_@}" "${!SBATCH_@}" "${!SALLOC_@}" "${!SQUEUE_@}" "${!SINFO_@}"
    # Not under BATS_TEST_TMPDIR: munged wants a short path that everyone can reach.
    CLUSTER=$(mktemp -d /tmp/espalier-test.XXXXXX)
    chmod 755 "$CLUSTER"
    cd "$CLUSTER" || return
    export SLURM_CONF=$CLUSTER/slurm.conf PATH=$PATH:/usr/sbin
    default_site
}

harness_teardown() {
    [[ -n ${CLUSTER-} ]] || return 0
    local died=
    if [[ -n ${controller-} ]] && ! controller_answers; then died=yes; fi
    if [[ -n $died || -z ${BATS_TEST_COMPLETED-}${BATS_TEST_SKIPPED-} ]]; then show_cluster; fi
    stop_daemons
    cd / && rm -rf "$CLUSTER"
    [[ -z $died ]] || fail "the controller died or hangs"
}

show_cluster() {
    if controller_answers; then squeue -t all -o '%i %j %T %N (%r)'; fi
    local log
    for log in "$CLUSTER"/{slurmctld,slurmd,slurmdbd}.log; do
        [[ -f $log ]] || continue
        echo "--- the end of ${log##*/}"
        grep -vE 'state (save )?file|pmix|MessageTimeout|missing socket|Zero Bytes|poked|_rpc_update_job' "$log" |
            tail -n "${ESPALIER_LOG_LINES:-25}"
    done
}

setup() { harness_setup; }
teardown() { harness_teardown; }
