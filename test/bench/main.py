# SPDX-License-Identifier: GPL-2.0-or-later
"""Measures Espalier against stock Slurm, and prints Markdown. test/bench/run starts it in a container."""

import argparse
import os
import subprocess
from pathlib import Path

import allocation
import backfill
import extremes
import gpus
import history
import layouts
import monitoring
import offline
import plot
import preemption
import queue_model
import replay
import soak
import training

DATA = Path(os.environ.get("ESPALIER_DATA", "/nonexistent"))
SAMPLE_TRACES = [(DATA / "swf/hpc2n-excerpt.swf", (3, 5, 8), 2, 3000),
                 (DATA / "swf/NASA-iPSC-1993-3.1-cln.swf.gz", (4, 3, 12), 1, 1000)]


def is_there(file):
    if not file.exists():
        print(f"Skipped: there is no {file}.")
    return file.exists()


def slurm_version():
    return subprocess.check_output(["slurmctld", "-V"], text=True).split()[-1]


def run_backfill(options):
    sizes = sorted(options.nodes or (2000, 10240))
    backfill.measure_all([layouts.tree(layouts.TREES[nodes], (16, 24), gpus=False) for nodes in sizes],
                         options.pending, options.seconds)


def run_extremes(options):
    # Stock 24.11 takes minutes over a job that needs most of its nodes' CPUs.
    slow = slurm_version().startswith("24.11")
    extremes.measure(layouts.tree(layouts.TREES[10240]), lambda request: slow and "-N" in request and "-n" in request)


def run_allocation(options):
    version = slurm_version()
    for nodes in options.nodes or (1024, 10240, 40960):
        print(f"\n{nodes:,} nodes, times in ms:\n")
        # There, stock Slurm takes many minutes over one such job.
        without = ["-N32 -n640"] if nodes > 10240 and version.startswith("24.11") else []
        medians = allocation.measure(layouts.tree(layouts.TREES[nodes]), options.jobs, options.seconds, without)
        if options.plot:
            print(plot.draw(f"Median time to allocate on {nodes:,} nodes, Slurm {version}", medians))


def run_site(options):
    if is_there(options.map):
        allocation.measure(layouts.mapped(options.map), options.jobs, options.seconds)


def run_ranks(options):
    if is_there(fabric := DATA / "topology-conf/lingjun.conf"):
        training.measure_ranks(layouts.of_topology(fabric), loads=10)


def run_replay(options):
    own = [(options.trace, tuple(map(int, options.tree.split("x"))), options.processors, None)]
    for trace in own if options.trace else SAMPLE_TRACES:
        if is_there(trace[0]):
            replay.measure(*trace)


PARTS = {
    "allocation": run_allocation,
    "site": run_site,
    "backfill": run_backfill,
    "preemption": lambda options: preemption.measure(layouts.tree(layouts.TREES[5000], (16, 24), gpus=False)),
    "extremes": run_extremes,
    "gpus": lambda options: gpus.measure_use(options.minutes, not slurm_version().startswith("22.")),
    "gpu-cost": lambda options: gpus.measure_cost(layouts.tree(layouts.TREES[10240]), options.jobs, options.seconds),
    "ranks": run_ranks,
    "slice-cost": lambda options: training.measure_cost(layouts.tree(layouts.TREES[10240]), min(options.jobs, 21)),
    "solver": lambda options: subprocess.run([options.solver], check=True),
    "replay": run_replay,
    "queue-model": lambda options: queue_model.measure(options.seeds, 300),
    "history": lambda options: history.measure(options.history_jobs, options.load),
    "offline": lambda options: offline.measure(),
    "monitoring": lambda options: monitoring.measure(),
    "soak": lambda options: soak.measure(options.soak_jobs),
}


def main():
    parser = argparse.ArgumentParser(prog="test/bench/run [--slurm VERSION] [--mount DIR]")
    parser.add_argument("parts", nargs="*", choices=[[], *PARTS], metavar="PART", help="any of " + ", ".join(PARTS))
    parser.add_argument("--nodes", type=int, action="append", choices=layouts.TREES, help="for allocation and backfill")
    parser.add_argument("--pending", type=int, default=5000, help="for backfill")
    parser.add_argument("--jobs", type=int, default=100, help="of each kind, at most")
    parser.add_argument("--seconds", type=int, default=30, help="for each kind of job, and for a backfill cycle")
    parser.add_argument("--minutes", type=int, default=130, help="simulated, for gpus")
    parser.add_argument("--soak-jobs", type=int, default=100_000, help="for the soak")
    parser.add_argument("--seeds", type=int, default=6, help="for queue-model; they run side by side")
    parser.add_argument("--history-jobs", type=int, default=1_000_000, help="for history")
    parser.add_argument("--load", type=float, default=0.9, help="for history: the work, as a share of all nodes")
    parser.add_argument("--plot", action="store_true", help="also print each table of times as SVG")
    parser.add_argument("--map", type=Path, default=DATA / "cluster-map/leonardo.txt", help="a site's layout")
    parser.add_argument("--trace", type=Path, help="a file in the Standard Workload Format")
    parser.add_argument("--tree", default="3x5x8", help="for the trace: fan-outs from the top down")
    parser.add_argument("--processors", type=int, default=1, help="for the trace: how many make a node")
    parser.add_argument("--solver", default="/build/meson/test/bench/bench-solver", help=argparse.SUPPRESS)
    options = parser.parse_args()
    for part in options.parts or PARTS:
        print(f"\n## {part}\n", flush=True)
        PARTS[part](options)


main()
