# SPDX-License-Identifier: GPL-2.0-or-later
"""A trace in the Standard Workload Format, first come first served, on whole nodes."""

import gzip
import heapq
import itertools
import math

import layouts
from controller import Controller
from offline import replayed


def read_trace(file, processors_per_node):
    """Yields the time of submission, the run time and the nodes of each job that ran."""
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8-sig") as lines:
        for line in lines:
            fields = line.partition(";")[0].split()
            if fields and float(fields[3]) > 0 and int(fields[4]) > 0:
                yield float(fields[1]), float(fields[3]), math.ceil(int(fields[4]) / processors_per_node)


def needless_crossings(layout, espalier, jobs):
    """The share of the jobs on several nodes that cross the top switch, though an empty cluster would not need it."""
    top = len(layout.paths[0])
    ends, clock, idle, verdicts = [], 0, len(layout.cores), []
    with Controller(layout, espalier) as slurm:
        for submitted, length, size in jobs:
            clock = max(clock, submitted)
            ended = []
            while ends and (idle < size or ends[0][0] <= clock):
                end, job, nodes = heapq.heappop(ends)
                clock, idle = max(clock, end), idle + nodes
                ended.append(job)
            if ended:
                slurm.run("scancel", *ended)
            job = slurm.allocate(f"-N{size} --exclusive")
            heapq.heappush(ends, (clock + length, job, size))
            idle -= size
            if size > 1:
                verdicts.append(layout.level_of(slurm.nodes_of(job)) == top > layout.level_of(range(size)))
    return sum(verdicts) / len(verdicts)


def measure(file, fanouts, processors_per_node, count):
    layout = layouts.tree(fanouts, sizes=[2], gpus=False)
    jobs = [job for job in itertools.islice(read_trace(file, processors_per_node), count)
            if job[2] <= len(layout.cores)]
    stock, ours = (needless_crossings(layout, espalier, jobs) for espalier in (False, True))
    print(f"{file.name}, {len(jobs)} jobs: {stock:.1%} cross the top needlessly under stock, {ours:.1%} with Espalier")
    # With no waits in the trace, "same-times" too starts the jobs in order, as room allows.
    trace = "".join(f"{id} {submitted} 0 {length} {size}{' -1' * 13}\n"
                    for id, (submitted, length, size) in enumerate(jobs, 1))
    run = replayed(layout, trace)["same-times"]
    print(f"`espalier replay` says {run['needless_top_crossings'] / run['jobs']:.1%}")
