# SPDX-License-Identifier: GPL-2.0-or-later
"""A backfill cycle on a full cluster with a deep queue. Every controller starts from the same saved jobs."""

import dataclasses
import random
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from controller import Controller
from gauge import Gauge
from layouts import hostlist

NODES_OF_A_JOB = 5
NEIGHBOURHOOD = 100
POOL = "pools: [{name: side, cores: 1, partitions: [side]}]"
PARTITIONS = ["PartitionName=queue Nodes=ALL State=DOWN", "PartitionName=side Nodes=ALL"]
POLICIES = {"Espalier": "", "with `default_span: leaf`": "placement: {default_span: leaf}",
            "with `default_span: best@10`": "placement: {default_span: best@10}", "with a pool on every node": POOL}


def in_turns(action, items):
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(action, items))


def queue(slurm, count):
    draw = random.Random(5)
    for _ in range(count):
        shape = draw.choice([[f"-n{draw.randint(1, 200)}"], [f"-N{draw.randint(2, 16)}", "--exclusive"]])
        slurm.run("sbatch", "-pqueue", "--wrap=true", f"-t{draw.randint(10, 240)}", *shape)


def fill(slurm, layout):
    """Each job's nodes are scattered among their neighbours, and it ends in the next ten hours."""
    draw, size = random.Random(4), len(layout.cores)
    order = sorted(draw.sample(range(size), size), key=lambda node: node // NEIGHBOURHOOD)
    groups = [order[first:first + NODES_OF_A_JOB] for first in range(0, size, NODES_OF_A_JOB)]
    in_turns(slurm.allocate, [f"-w {hostlist(nodes)} --exclusive -t{draw.randint(30, 600)}" for nodes in groups])


def saved(state, layout, policy, action, before=None):
    with Controller(layout, True, policy, ["SchedulerType=sched/builtin", "MaxJobCount=50000"], PARTITIONS,
                    prolog=False, state=before) as slurm:
        action(slurm)
        slurm.save(state)
    return state


@dataclasses.dataclass
class Cycle:
    jobs: int
    planned: int  # of those, the ones that got a start time
    each: float  # in milliseconds, as are the others
    outside: float  # the job test, for each job
    longest: float  # test


def cycle(layout, espalier, policy, state, gauge, depth, seconds):
    parameters = (f"sched_interval=-1,bf_interval=3,bf_max_time={seconds},bf_max_job_test={depth},bf_window=2880,"
                  "bf_node_space_size=20000,bf_continue,bf_yield_interval=10000000,bf_yield_sleep=1000")
    with Controller(layout, espalier, policy, [f"SchedulerParameters={parameters}", "MaxJobCount=50000"], PARTITIONS,
                    prolog=False, state=state, launcher=gauge.launcher) as slurm:
        gauge.clear()
        slurm.run("scontrol", "update", "PartitionName=queue", "State=UP")
        while True:
            time.sleep(0.5)
            report = slurm.run("sdiag").partition("Backfilling stats")[2]
            tried = re.search(r"Last depth cycle \(try sched\): *(\d+)", report)
            length = re.search(r"Last cycle: *(\d+)", report)
            # sdiag also answers while a cycle is under way.
            if "WARNING" not in report and tried and length and int(tried[1]) > 0:
                jobs, whole, tests = int(tried[1]), int(length[1]) / 1000, gauge.read()
                inside = sum(each.milliseconds for each in tests)
                assert inside > 0, "the gauge saw no job test"
                starts = slurm.run("squeue", "-h", "-tPD", "-o%S").split()
                planned = len(starts) - starts.count("N/A")
                return Cycle(jobs, planned, whole / jobs, (whole - inside) / jobs, gauge.longest())


def measure_all(layouts, pending, seconds):
    with tempfile.TemporaryDirectory() as folder:
        queued = saved(Path(folder) / "queued", layouts[0], "", lambda slurm: queue(slurm, pending))
        for layout in layouts:
            print(f"\n{len(layout.cores):,} nodes:\n")
            measure(layout, queued, pending, seconds)


def measure(layout, queued, pending, seconds):
    """A job costs more the deeper it is in the queue, so all try as many as stock Slurm does in its time."""
    with tempfile.TemporaryDirectory() as folder:
        gauge, here = Gauge(folder), Path(folder)
        # The pool gets a further core, so that the jobs have the same room beside it.
        larger = dataclasses.replace(layout, cores=[cores + 1 for cores in layout.cores])
        full = saved(here / "full", layout, "", lambda slurm: fill(slurm, layout), queued)
        pooled = saved(here / "pooled", larger, POOL, lambda slurm: fill(slurm, layout), queued)

        print("| | jobs | planned | ms for each | ratio | outside the job test, ms | longest test, ms |\n"
              + "|---" * 7 + "|")
        stock = cycle(layout, False, "", full, gauge, pending, seconds)

        def show(name, run):
            print(f"| {name} | {run.jobs} | {run.planned} | {run.each:.2f} | {run.each / stock.each:.3f}"
                  f" | {run.outside:.2f} | {run.longest:.1f} |", flush=True)
        show("stock", stock)
        for name, policy in POLICIES.items():
            cluster, state = (larger, pooled) if policy == POOL else (layout, full)
            show(name, cycle(cluster, True, policy, state, gauge, stock.jobs, 20 * seconds))
        show(f"Espalier, as deep as it gets in {seconds} s", cycle(layout, True, "", full, gauge, pending, seconds))
