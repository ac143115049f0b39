# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# For /etc/profile.d. In a job with an MPI stack, puts back the folders that /etc/profile has dropped
# from PATH: before the system's, and behind any that the user's own files have added since.
if [ -n "${ESPALIER_MPI_STACK-}" ] && [ -n "${ESPALIER_ADDED_PATH-}" ]; then
    case :$PATH: in
    *":${ESPALIER_ADDED_PATH%%:*}:"*) ;;
    *)
        espalier_own=:$PATH:
        for espalier_folder in /usr/local/bin /usr/bin /bin; do
            case $espalier_own in *:"$espalier_folder":*) espalier_own=${espalier_own%%:"$espalier_folder":*}: ;; esac
        done
        espalier_own=${espalier_own#:}
        PATH=$PATH:
        PATH=$espalier_own$ESPALIER_ADDED_PATH:${PATH#"$espalier_own"}
        PATH=${PATH%:}
        unset espalier_own espalier_folder
        ;;
    esac
fi
