# SPDX-License-Identifier: GPL-2.0-or-later
# The espalier command.
# shellcheck disable=SC2034,SC2154 # The files of the harness share their variables.

espalier() { timeout 60 "$ESPALIER_PREFIX/bin/espalier" "$@"; }

# as_nobody COMMAND...: as an ordinary user, with a copy of the installed tree that one can reach.
as_nobody() {
    [[ -d $CLUSTER/prefix ]] || cp -a "$ESPALIER_PREFIX" "$CLUSTER/prefix"
    PATH=$CLUSTER/prefix/bin:$PATH timeout 60 setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
}

# json EXPRESSION: in Python, of the JSON `j` on its input.
json() { python3 -IS -c 'import json, sys; j = json.load(sys.stdin); print(eval(sys.argv[1]))' "$1"; }

# fails_in_one_line STATUS PART ARGUMENT...
fails_in_one_line() {
    run "-$1" espalier "${@:3}"
    equal "${#lines[@]}" 1 || fail "$output" || return
    contains "$output" "$2"
}

# site DRAWING: its files, with no daemon.
site() {
    read_drawing "$1"
    ports=(1 2)
    write_site
}
