# SPDX-License-Identifier: GPL-2.0-or-later
"""How the ranks of training jobs lie in a real fabric, and what slices cost each allocation."""

import contextlib
import itertools
import math
import os
import random
import statistics

import allocation
from controller import Controller
from layouts import hostlist

GROUP = 4
SIZES = (8, 16, 32, 64, 128)
WAYS = {"stock": "", "`--rank-order=tree`": "--rank-order=tree", f"`--slice={GROUP}`": f"--slice={GROUP}"}


def crossings(layout, order):
    """Of the neighbouring ranks, how many pairs are on different leaves, and in different pods."""
    return [sum(layout.paths[one][level] != layout.paths[other][level] for one, other in zip(order, order[1:]))
            for level in (0, 1)]


def least_crossings(layout, free, size, unit):
    """By trying every set of pods: the fewest pods, and then the fewest leaves that give multiples of `unit`."""
    room = {(layout.paths[nodes[0]][1], leaf): len(free.intersection(nodes)) // unit * unit
            for leaf, nodes in layout.leaves().items()}
    pods = sorted({pod for pod, _ in room})
    found = []
    for some in (each for count in range(len(pods)) for each in itertools.combinations(pods, count + 1)):
        sums = itertools.accumulate(sorted((nodes for (pod, _), nodes in room.items() if pod in some), reverse=True))
        found.append((len(some) - 1, next((at for at, nodes in enumerate(sums) if nodes >= size), math.inf)))
    return min(each for each in found if each[1] < math.inf)[::-1]


def order_of(slurm, job, option):
    """Stock Slurm gives ranks in the order of the node list."""
    if not option:
        return slurm.nodes_of(job)
    return [int(name[1:]) for name in slurm.run(f"{os.environ['ESPALIER_PREFIX']}/bin/espalier", "hosts", job).split()]


def measure_ranks(layout, loads):
    """Each load keeps a quarter of the nodes busy, at random. One job of each size is tried on it."""
    totals = {name: [0] * 6 for name in WAYS}
    everything = range(len(layout.cores))
    with Controller(layout, False) as stock, Controller(layout, True) as ours:
        for seed in range(loads):
            busy = random.Random(seed).sample(everything, len(everything) // 4)
            blocks = [(slurm, slurm.allocate(f"-w {hostlist(busy)} --exclusive")) for slurm in (stock, ours)]
            for (name, option), size in itertools.product(WAYS.items(), SIZES):
                slurm = ours if option else stock
                job = slurm.allocate(f"-N{size} --exclusive {option}")
                order = order_of(slurm, job, option)
                slurm.run("scancel", job)
                groups = [{layout.paths[node][0] for node in order[at:at + GROUP]} for at in range(0, size, GROUP)]
                least = least_crossings(layout, set(everything) - set(busy), size, GROUP if "slice" in option else 1)
                figures = [*crossings(layout, order), *least, sum(len(group) == 1 for group in groups), len(groups)]
                totals[name] = [sum(pair) for pair in zip(totals[name], figures)]
            for slurm, job in blocks:
                slurm.run("scancel", job)
    print(f"{loads * len(SIZES)} jobs with {loads * sum(size - 1 for size in SIZES)} pairs of neighbouring ranks:\n")
    print(f"| | pairs across leaves | least possible | across pods | least possible | groups of {GROUP} in one leaf |")
    print("|---" * 6 + "|")
    for name, (leaves, pods, least_leaves, least_pods, whole, groups) in totals.items():
        print(f"| {name} | {leaves} | {least_leaves} | {pods} | {least_pods} | {whole} of {groups} |")


def measure_cost(layout, count):
    requests = [("-N1024", "--slice=8"), ("-N1024 --exclusive", "--slice=8"), ("-N1024", "--slice=64:2,8"),
                ("-N1024 --ntasks-per-node=4", "--slice=2"), ("-n8000", "--slice=4"), ("-N16", "--slice=8"),
                ("-N1024", "--balance"), ("-N100 --exclusive", "--balance")]
    print("\n| job | Espalier's option | stock without it, median ms | Espalier | ratio |\n" + "|---" * 5 + "|")
    with contextlib.ExitStack() as stack:
        slurms = [stack.enter_context(Controller(layout, espalier)) for espalier in (False, True)]
        allocation.occupy(slurms, layout)
        for options, more in requests:
            jobs = [[], []]
            for _, (slurm, own, words) in itertools.product(range(count), zip(slurms, jobs, ("", more))):
                own.append(slurm.allocate(f"{options} {words}"))
                slurm.run("scancel", own[-1])
            stock, ours = (statistics.median(map(slurm.milliseconds().get, own)) for slurm, own in zip(slurms, jobs))
            print(f"| `{options}` | `{more}` | {stock:.1f} | {ours:.1f} | {ours / stock:.2f} |", flush=True)
