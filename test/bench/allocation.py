# SPDX-License-Identifier: GPL-2.0-or-later
"""The time to allocate a job on a partly busy cluster."""

import contextlib
import dataclasses
import random
import re
import statistics
import time
from collections import defaultdict

from controller import Controller
from layouts import hostlist

POOL = "pools: [{name: side, cores: 1, partitions: [side]}]"


def kinds_for(layout):
    """By name, what draws the options of such a job."""
    nodes = len(layout.cores)
    return {
        "small": lambda draw: f"-n{draw.randint(1, 64)}",
        "medium": lambda draw: f"-n{draw.randint(100, 600)}",
        "large": lambda draw: f"-n{draw.randint(nodes // 4, nodes)}",
        "whole nodes": lambda draw: f"-N{draw.randint(2, 128)} --exclusive",
        "GPU": lambda draw: f"-N{draw.randint(1, 32)} --gpus-per-node={draw.randint(1, 4)}",
        "-N32 -n640": lambda draw: "-N32 -n640",
    }


def occupy(slurms, layout):
    """Each leaf gets a load of its own. A busy node has one core left, or any number."""
    draw = random.Random(2)
    by_cores = defaultdict(list)
    for nodes in layout.leaves().values():
        load = draw.uniform(0.1, 0.9)
        for node in nodes:
            most = layout.cores[node] - 1
            if draw.random() < load:
                by_cores[draw.choice([most, draw.randint(1, most)])].append(node)
    for slurm in slurms:
        for cores, nodes in by_cores.items():
            slurm.allocate(f"-w {hostlist(nodes)} -N{len(nodes)} --ntasks-per-node={cores}")


def probe(slurms, options_of, count, seconds):
    """Gives each controller the same jobs, in turns of random order, until the count or the time is reached."""
    draw = random.Random(3)
    jobs = [[] for _ in slurms]
    deadline = time.monotonic() + seconds
    while len(jobs[0]) < count and time.monotonic() < deadline:
        options = options_of(draw)
        for slurm, own in draw.sample(list(zip(slurms, jobs)), k=len(slurms)):
            own.append(slurm.allocate(options))
            slurm.run("scancel", own[-1])
    return jobs


def percentile(times, share):
    return sorted(times)[min(len(times) - 1, int(share * len(times)))]


def measure(layout, count, seconds, without=()):
    """Prints a table, and returns the medians of stock Slurm and Espalier by kind."""
    with contextlib.ExitStack() as stack:
        side = ["PartitionName=side Nodes=ALL"]
        # The pool gets a further core, so that the jobs have the same room beside it.
        larger = dataclasses.replace(layout, cores=[cores + 1 for cores in layout.cores])
        slurms = [stack.enter_context(Controller(*each, partitions=side))
                  for each in ((layout, False, ""), (layout, True, ""), (larger, True, POOL))]
        occupy(slurms, layout)
        jobs = {kind: probe(slurms, draw, count, seconds) for kind, draw in kinds_for(layout).items()
                if kind not in without}
        logged = [slurm.milliseconds() for slurm in slurms]
        bounded = set(re.findall(r"JobId=(\d+): the search reached its bound", slurms[1].log()))
        memory = [slurm.megabytes() for slurm in slurms]
    jobs["all"] = [sum(own, []) for own in zip(*jobs.values())]
    print("| jobs | n | stock median | Espalier | ratio | stock p99 | Espalier | ratio | with a pool | at the bound |")
    print("|---" * 10 + "|")
    medians = {}
    for kind, ids in jobs.items():
        times = [[log[job] for job in own] for log, own in zip(logged, ids)]
        stock, ours, pooled = map(statistics.median, times)
        tails = [percentile(each, 0.99) for each in times]
        print(f"| {kind} | {len(ids[0])} | {stock:.1f} | {ours:.1f} | {ours / stock:.3f} | {tails[0]:.1f}"
              f" | {tails[1]:.1f} | {tails[1] / tails[0]:.3f}"
              f" | {pooled / ours - 1:+.0%} | {len(bounded.intersection(ids[1]))} |")
        medians[kind] = stock, ours
    print(f"\nThe controller's memory: {memory[0]:.0f} MB stock, {memory[1] - memory[0]:+.0f} MB with Espalier.")
    return medians
