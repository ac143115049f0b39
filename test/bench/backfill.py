# SPDX-License-Identifier: GPL-2.0-or-later
"""A backfill cycle on a full cluster."""

import random
import re
import time

from controller import Controller
from layouts import hostlist

RUNNING = 64


def fill(slurm, layout):
    """With jobs that end at different times, each on leaves drawn at random."""
    draw = random.Random(4)
    groups = [[] for _ in range(RUNNING)]
    for at, nodes in enumerate(draw.sample(list(layout.leaves().values()), k=len(layout.leaves()))):
        groups[at % RUNNING] += nodes
    for nodes in groups:
        slurm.allocate(f"-w {hostlist(nodes)} -N{len(nodes)} --exclusive -t{draw.randint(30, 600)}")


def cycle(layout, espalier, pending, seconds):
    """Returns the length of the first cycle in seconds, and the jobs that it planned."""
    parameters = (f"sched_interval=-1,bf_interval=2,bf_max_time={seconds},bf_max_job_test={pending},"
                  "bf_continue,bf_yield_interval=10000000,bf_yield_sleep=1000")
    draw = random.Random(5)
    with Controller(layout, espalier, settings=["SchedulerParameters=" + parameters]) as slurm:
        fill(slurm, layout)
        ids = [slurm.run("sbatch", "--parsable", "--hold", "--wrap=true", f"-t{draw.randint(10, 240)}",
                         *draw.choice([[f"-n{draw.randint(1, 600)}"], [f"-N{draw.randint(2, 64)}", "--exclusive"]]))
               for _ in range(pending)]
        slurm.run("scontrol", "update", "PartitionName=all", "State=DOWN")
        slurm.run("scontrol", "release", ",".join(job.strip() for job in ids))
        slurm.run("scontrol", "update", "PartitionName=all", "State=UP")
        while True:
            time.sleep(1)
            report = slurm.run("sdiag").partition("Backfilling stats")[2]
            tried = re.search(r"Last depth cycle \(try sched\): *(\d+)", report)
            length = re.search(r"Last cycle: *(\d+)", report)
            # sdiag also answers while a cycle is under way.
            if "WARNING" not in report and tried and length and int(tried[1]) > 0:
                return int(length[1]) / 1e6, int(tried[1])


def measure(layout, pending, seconds):
    print("| | cycle, s | jobs planned | ms for each |\n|---|---|---|---|")
    each = []
    for name, espalier in ("stock", False), ("Espalier", True):
        length, planned = cycle(layout, espalier, pending, seconds)
        each.append(1000 * length / planned)
        print(f"| {name} | {length:.1f} | {planned} | {each[-1]:.1f} |", flush=True)
    print(f"\nRatio for each job: {each[1] / each[0]:.2f}")
