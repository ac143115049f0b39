# SPDX-License-Identifier: GPL-2.0-or-later
# Bash completion for espalier. The program answers from its own table of commands: first the kind
# of thing that may come next, then any words.

_espalier() {
    local answer
    mapfile -t answer < <("${1/#\~\//$HOME/}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
    COMPREPLY=("${answer[@]:1}")
    case ${answer[0]-} in
        files) compopt -o default ;;
        folders) compopt -o dirnames ;;
    esac
}

complete -F _espalier espalier
