# SPDX-License-Identifier: GPL-2.0-or-later
# Assertions that say what they saw, and waiting for a condition.

fail() {
    local depth calls=
    for ((depth = 1; depth < ${#FUNCNAME[@]}; depth++)); do
        [[ ${FUNCNAME[depth]} != @(test|bats)_* ]] || break
        calls+=", ${FUNCNAME[depth]} (line ${BASH_LINENO[depth - 1]})"
    done
    printf '%s\n' "$@" ${calls:+"from:     ${calls#, }"} >&2
    return 1
}

# equal GOT EXPECTED...: any one of the expected values will do.
equal() {
    local got=$1 expected
    shift
    for expected; do [[ $got != "$expected" ]] || return 0; done
    fail "${@/#/expected: }" "got:      $got"
}

# contains TEXT PART...
contains() {
    local text=$1 part
    shift
    for part; do
        [[ $text == *"$part"* ]] || fail "missing: $part" "in:      $text" || return
    done
}

# mentions TEXT WORD...: each as a whole word or number.
mentions() {
    local text=$1 word
    shift
    for word; do
        [[ " $text " =~ [^[:alnum:]]"$word"[^[:alnum:]] ]] || fail "missing: $word" "in:      $text" || return
    done
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] || fail "unwanted: $2" "in:       $1"
}

# matches TEXT REGEX
matches() {
    [[ $1 =~ $2 ]] || fail "no match: $2" "in:       $1"
}

# eventually COMMAND...: the deadline is generous, as it only bounds how long a failure takes.
# The pauses grow, since each try takes CPU time from the tests that run beside this one.
eventually() {
    local deadline=$((SECONDS + ${PATIENCE:-60})) said tries=0
    until said=$("$@" 2>&1); do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*" "$said" || return
        sleep "0.$((++tries < 5 ? (tries + 1) / 2 : 3))"
    done
}

# between LEAST NUMBER MOST
between() { (($1 <= $2 && $2 <= $3)) || fail "$2 is not between $1 and $3"; }

# at_least NUMBER LEAST
at_least() { (($1 >= $2)) || fail "$1 is less than $2"; }

clock_has_passed() { ((EPOCHSECONDS > $1)); }
