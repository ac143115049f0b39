# SPDX-License-Identifier: GPL-2.0-or-later
# Drawings of clusters, such as ([8 8][8 0])([8 8][8 0]).
#
#   5      a node of 8 cores, 5 of them free; nodes are n1, n2, ... from the left
#   2/16   a node of 16 cores, 2 of them free; 16 alone is 16/16
#   [ ]    a leaf switch: A, B, C, ...
#   ( )    a switch above others, to any depth: L, K, M, N, ... in the order they open
#   |      separates fabrics; in each, a switch (T, U, V) joins the outermost if there are several
# shellcheck disable=SC2034 # The files of the harness share their variables.

# Sets drawing, node_cores and node_free (indexed from 1), and drawn_topology.
read_drawing() {
    drawing=$1 node_cores=() node_free=() drawn_topology=
    local rest="$1|" token node=0 depth=0 below=('') open=('')
    local leaves=({A..J}) groups=(L K {M..S}) tops=({T..V})
    while [[ $rest =~ ^\ *([0-9/]+|[][()|])(.*) ]]; do
        token=${BASH_REMATCH[1]} rest=${BASH_REMATCH[2]}
        case $token in
        '[') open[++depth]="${leaves[0]} Nodes" below[depth]='' leaves=("${leaves[@]:1}") ;;
        '(') open[++depth]="${groups[0]} Switches" below[depth]='' groups=("${groups[@]:1}") ;;
        ']' | ')')
            drawn_topology+="SwitchName=${open[depth]}=${below[depth]#,}"$'\n'
            below[depth - 1]+=,${open[depth]% *}
            depth=$((depth - 1))
            ;;
        '|')
            if [[ ${below[0]} == ,*,* ]]; then
                drawn_topology+="SwitchName=${tops[0]} Switches=${below[0]#,}"$'\n'
                tops=("${tops[@]:1}")
            fi
            below[0]=
            ;;
        *)
            node_free[++node]=${token%/*}
            node_cores[node]=${token#*/}
            [[ $token == */* ]] || ((token > 8)) || node_cores[node]=8
            below[depth]+=,n$node
            ;;
        esac
    done
    [[ -z $rest && $depth == 0 ]] || fail "not a drawing: $1"
}

# Reads "NODE NUMBER" lines and prints the drawing with those numbers, and 0 for other nodes.
redraw() {
    awk -v rest="$drawing" '
        { number[$1] = $2 }
        END {
            while (match(rest, "[0-9/]+")) {
                printf "%s%d", substr(rest, 1, RSTART - 1), number["n" (++node)]
                rest = substr(rest, RSTART + RLENGTH)
            }
            print rest
        }'
}
