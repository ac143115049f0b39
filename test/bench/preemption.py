# SPDX-License-Identifier: GPL-2.0-or-later
"""The main cycle with one job waiting for a whole leaf, where each leaf has one node that cannot be preempted."""

import re
import statistics
import tempfile
import time
from pathlib import Path

from backfill import in_turns
from controller import Controller
from gauge import Gauge
from layouts import hostlist

SETTINGS = ["SchedulerType=sched/builtin", "PreemptType=preempt/partition_prio", "PreemptMode=CANCEL",
            "SchedulerParameters=sched_interval=1,interval=100000"]
# With a grace time the victims stay, so that the job without a span waits too.
PARTITIONS = ["PartitionName=low Nodes=ALL GraceTime=3600",
              "PartitionName=high Nodes=ALL PriorityTier=2 PreemptMode=OFF"]
CYCLES = 7


def fill(slurm, layout):
    leaves = list(layout.leaves().values())
    slurm.allocate(f"-phigh -w {hostlist(nodes[0] for nodes in leaves)} --exclusive -t600")
    in_turns(slurm.allocate, [f"-plow -w n{node} --exclusive -t600" for nodes in leaves for node in nodes[1:]])


def cycles(layout, espalier, options, state, gauge):
    """The median length in milliseconds, and the longest job test."""
    size = len(next(iter(layout.leaves().values())))
    with Controller(layout, espalier, "", SETTINGS, PARTITIONS, prolog=False, state=state,
                    launcher=gauge.launcher) as slurm:
        gauge.clear()
        job = slurm.run("sbatch", "--parsable", "-phigh", f"-N{size}", "--exclusive", "-t10", *options, "--wrap=true")
        lengths = {}
        while len(lengths) <= CYCLES:
            time.sleep(0.4)
            report = slurm.run("sdiag").partition("Main schedule statistics")[2]
            lengths[re.search(r"Total cycles: *(\d+)", report)[1]] = int(re.search(r"Last cycle: *(\d+)", report)[1])
        assert slurm.run("squeue", "-h", "-j", job.strip(), "-o%T").strip() == "PENDING"
        return statistics.median(list(lengths.values())[1:]) / 1000, gauge.longest()


def measure(layout):
    with tempfile.TemporaryDirectory() as folder:
        gauge, state = Gauge(folder), Path(folder) / "full"
        with Controller(layout, True, "", SETTINGS, PARTITIONS, prolog=False) as slurm:
            fill(slurm, layout)
            slurm.save(state)
        print("| | main cycle, ms | ratio | longest test, ms |\n|---|---|---|---|")
        runs = {name: cycles(layout, espalier, options, state, gauge) for name, espalier, options in
                (("stock", False, []), ("Espalier", True, []), ("with `--span=leaf`", True, ["--span=leaf"]))}
        for name, (length, longest) in runs.items():
            print(f"| {name} | {length:.1f} | {length / runs['stock'][0]:.2f} | {longest:.1f} |")
