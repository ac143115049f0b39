# SPDX-License-Identifier: GPL-2.0-or-later
"""What sites differ in, and a seeded series of them that has every pair of those settings early."""

import itertools
import random

# A value that is listed twice is drawn twice as often, once the pairs are covered.
FACTORS = {
    "select": ["CR_Core_Memory", "CR_Core_Memory", "CR_CPU_Memory", "CR_Socket_Memory", "CR_Core"],
    "partition_select": [None, "CR_Core", "CR_Core_Memory", "CR_Socket"],
    "threads": [1, 2, "mixed"],
    "sockets": [1, 2],
    "gpus": [None, "plain", "typed", "typed+cores"],
    "gpu_defaults": [None, "DefCpuPerGPU", "DefMemPerGPU"],
    "special_cores": [None, "CoreSpecCount", "CpuSpecList"],
    "restricted_cores": [False, True],
    "oversubscribe": ["NO", "NO", "YES", "FORCE:2", "EXCLUSIVE"],
    "preemption": [None, None, "CANCEL", "REQUEUE", "SUSPEND"],
    "preempt_by": ["partition_prio", "partition_prio", "qos"],
    "priority": ["basic", "multifactor"],
    "limits": [None, None, None, "qos", "association"],
    "reservation": [None, "nodes", "cores"],
    "routing": [False, True],
    "several_partitions": [False, True],
    "shuffled": [False, True],
    "rule": [None, "always", "multi-node"],
    "pools": [None, None, "everywhere", "half", "two"],
}
CANDIDATES = 40


def is_possible(settings, release):
    """Whether Slurm and Espalier accept these, some or all of a site's, together."""
    def has(factor, *values):
        return factor in settings and settings[factor] in values

    return not any([
        has("restricted_cores", True) and (release < (24, 5) or has("gpus", None, "plain", "typed")),
        has("gpu_defaults", "DefCpuPerGPU", "DefMemPerGPU") and has("gpus", None),
        has("preempt_by", "qos") and has("preemption", None),
        # A partition can only override a cluster that allocates cores or sockets.
        has("select", "CR_CPU_Memory") and has("partition_select", "CR_Core", "CR_Core_Memory", "CR_Socket"),
        # Such a node has no whole socket left.
        has("select", "CR_Socket_Memory") and has("sockets", 1) and has("special_cores", *FACTORS["special_cores"][1:]),
        # Espalier refuses a pool of memory beside a partition that does not count it.
        has("pools", "everywhere", "half", "two") and has("select", "CR_Core_Memory")
        and has("partition_select", "CR_Core"),
        # Pools are made of cores.
        has("pools", "everywhere", "half", "two") and (has("select", "CR_Socket_Memory")
                                                       or has("partition_select", "CR_Socket")),
    ])


def combinations_in(settings, size=2):
    return set(itertools.combinations(settings.items(), size))


def missing_combinations(sites, release, size=2):
    values = [(factor, value) for factor in FACTORS for value in dict.fromkeys(FACTORS[factor])]
    wanted = {each for each in itertools.combinations(values, size)
              if len(dict(each)) == size and is_possible(dict(each), release)}
    return wanted.difference(*(combinations_in(settings, size) for settings in sites))


def complete(draw, given, release):
    while True:
        settings = {factor: given.get(factor, draw.choice(values)) for factor, values in FACTORS.items()}
        if is_possible(settings, release):
            return settings


def draw_sites(seed, release):
    """An endless series. Each site is the one of a few that adds the most pairs, while any are missing."""
    draw, missing = random.Random(f"sites {seed}"), missing_combinations([], release)
    while True:
        wanted = draw.choices(sorted(missing, key=str), k=CANDIDATES) if missing else [()]
        settings = max((complete(draw, dict(pair), release) for pair in wanted),
                       key=lambda each: len(missing & combinations_in(each)))
        missing -= combinations_in(settings)
        yield settings
