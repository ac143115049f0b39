# SPDX-License-Identifier: GPL-2.0-or-later
# Sites with core pools.
# shellcheck disable=SC2154 # The files of the harness share their variables.

# pools 'KEY: VALUE, ...'...: a policy with one pool for each argument.
pools() {
    local entries=("${@/#/  - \{}")
    policy pools: "${entries[@]/%/\}}"
}

# The partitions one, two and three, with the settings that keep the queue of the first apart.
three_partitions() {
    conf PriorityType=priority/basic
    scheduler_parameters bf_min_prio_reserve=2
    partition one PriorityTier=2
    partition two
    partition three
}

# seven_and_one ['KEY: VALUE, ...']: the partition one has a core on each node, as the pool special.
seven_and_one() {
    three_partitions
    pools "name: special, cores: 1, partitions: [one]${1:+, $1}"
}

is_member() { matches "$(comment_of "$1")" ", pool $2($|[;,])"; }

is_outsider() { lacks "$(comment_of "$1")" ', pool '; }
