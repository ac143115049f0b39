# SPDX-License-Identifier: GPL-2.0-or-later
# A cluster with jobs that run and wait under Espalier's terms, for faults to strike.
# shellcheck disable=SC2154 # The files of the harness share their variables.

# busy_cluster [START_CONTROLLER [START_NODES]]
# A job on leaf A with one that waits for a leaf, and a member on n3 with one that waits for that core.
busy_cluster() {
    with_slurmd
    seven_and_one
    prepare_cluster '[8 8][8 8]'
    "${1:-start_controller}"
    "${2:-start_nodes}"
    submit -w n4 -c7
    runs_on "$job" '[0 0][0 7]'
    blocker=$job
    submit -N2 -n14 --span=leaf --requeue
    runs_on "$job" '[7 7][0 0]'
    wide=$job
    submit -p one -w n3
    runs_on "$job" '[0 0][1 0]'
    member=$job
    submit -N2 -n8 --span=leaf
    next_wide=$job
    submit -p one --among=n3
    next_member=$job
    stays_pending "$next_wide"
    stays_pending "$next_member"
}

# nothing_is_lost [DRAWING]: of where the job that waits for a leaf then starts.
nothing_is_lost() {
    runs_on "$blocker" '[0 0][0 7]'
    runs_on "$wide" '[7 7][0 0]'
    runs_on "$member" '[0 0][1 0]'
    equal "$(field "$wide" Restarts) $(field "$member" Restarts)" '0 0'
    stays_pending "$next_wide"
    stays_pending "$next_member"
    cancel "$wide" "$member"
    runs_on "$next_wide" "${1:-[+ +][0 0]}"
    runs_on "$next_member" '[0 0][1 0]'
    eventually is_member "$next_member" special
}
