# SPDX-License-Identifier: GPL-2.0-or-later
# Shared by the guest's tests of the memory watch.
# shellcheck disable=SC2034 # The tests read the variables.

# ./hog MEGABYTES SECONDS
write_hog() {
    # Python would take seconds to start here.
    cat >hog <<'END'
#!/bin/sh
{ head -c "$1M" /dev/zero; sleep "$2"; } | tail -c "$1M" >/dev/null
END
    chmod +x hog
}

is_gone() { equal "$(squeue -h -j "$1")" ''; }

# start SCRIPT OPTION...: submits it, and leaves its id in $job.
start() { job=$(sbatch --parsable -o %j.out -e %j.err --wrap="$1" "${@:2}"); }

# finish: waits for the end of $job, and sets $state, $out and $err.
finish() {
    eventually is_gone "$job"
    state=$(field "$job" JobState) out=$(<"$job.out") err=$(<"$job.err")
    printf '%s\n' "$state" "$out" "$err"
}

batch() { start "$@" && finish; }
