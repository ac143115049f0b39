# SPDX-License-Identifier: GPL-2.0-or-later
# BASH_ENV in a job with an MPI stack, so every bash script reads it. The braces keep it out of the
# trace of bash -x.
# shellcheck disable=SC1090,SC1091 # The files are known only in a job.
if {
    if shopt -q login_shell; then source "${BASH_SOURCE[0]%/*}/profile.sh"; fi
    # The user's own, expanded as bash would have.
    [[ -n ${ESPALIER_WAS_BASH_ENV-} ]] && eval "espalier_file=\"${ESPALIER_WAS_BASH_ENV//\"/\\\"}\""
} 2>/dev/null; then
    # shellcheck disable=SC2154 # eval has set it.
    if [[ -r $espalier_file && ! $espalier_file -ef ${BASH_SOURCE[0]} ]]; then source "$espalier_file"; fi
    unset espalier_file
fi
