# SPDX-License-Identifier: GPL-2.0-or-later
"""Draws sites at random, and on each gives the same jobs to stock Slurm and to Espalier. Needs root. Prints TAP."""

import argparse
import itertools
import json
import os
import queue
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import drawing
import shares
from services import KEEPER, Services

# Each must be seen so often for each site, or the run proves little.
LEAST = {"jobs that started": 5, "jobs that waited": 1, "starts compared on the same nodes": 2,
         "jobs that preempted": 0.1, "members started": 0.3, "jobs started in slices": 0.3,
         "updates": 0.3, "requeues": 0.1, "restarts": 0.2}
LEAST_ANSWERS = {"jobs that started": 5, "jobs that waited": 1, "jobs that were refused": 0.3,
                 "offline place: agreed": 2}


def read_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default=os.environ.get("ESPALIER_SEED", "1"))
    parser.add_argument("--sites", type=int, default=200)
    parser.add_argument("--cover", type=int, default=2, help="the sites must have all combinations of so many settings")
    parser.add_argument("--only", type=int, action="append", metavar="SITE", help="and tell all that happens there")
    parser.add_argument("--jobs", type=int, default=50, help="compared on each site, beside a few batch jobs")
    parser.add_argument("--plans", type=int, default=8, help="jobs whose planned starts are compared on each site")
    parser.add_argument("--steps", type=int, default=20, help="operations with a queue and backfill")
    parser.add_argument("--stream", type=int, default=10, help="short jobs, where messages are routed by topology")
    parser.add_argument("--answers", action="store_true",
                        help="instead, compare what place and explain say with what the controller does")
    parser.add_argument("--shares", action="store_true",
                        help="give the GPUs shares and let pools lend; stock Slurm then has nothing to compare")
    parser.add_argument("--tell", action="store_true", help="all that happens on every site")
    parser.add_argument("--workers", type=int, default=10, help="sites at a time; they mostly wait for Slurm")
    return parser.parse_args()


def slurm_release():
    return tuple(map(int, re.search(r"(\d+)\.(\d+)", subprocess.check_output(["slurmd", "-V"], text=True)).groups()))


class Run:
    def __init__(self, options, release, services):
        self.options, self.release, self.services = options, release, services
        self.clusters = queue.SimpleQueue()

    def run_site(self, number, settings):
        options, clusters, folder = self.options, self.clusters.get(), self.services.folder / str(number)
        order = {"seed": options.seed, "number": number, "settings": settings, "release": self.release,
                 "jobs": options.jobs, "plans": options.plans,
                 "steps": options.steps, "stream": options.stream, "folder": str(folder),
                 "answers": options.answers, "shares": options.shares,
                 "clusters": clusters, "database_port": self.services.database_port}
        try:
            return json.loads(subprocess.check_output([*KEEPER, str(os.getpid()), sys.executable, "-BS",
                                                       str(Path(__file__).with_name("world.py")), json.dumps(order)]))
        finally:
            self.clusters.put(clusters)
            shutil.rmtree(folder, ignore_errors=True)

    def command_for(self, number):
        options = self.options
        return ("docker/toolbox --slurm {}.{:02} python3 -B test/controller/sites/main.py ".format(*self.release)
                + f"--seed {options.seed} --jobs {options.jobs} --plans {options.plans} "
                + f"--steps {options.steps} --stream {options.stream} "
                + "--answers " * options.answers + "--shares " * options.shares + f"--only {number}")

    def run_all(self, sites):
        workers = min(self.options.workers, len(sites))
        names = [(f"stock{worker}", f"espalier{worker}") for worker in range(workers)]
        for pair in names:
            self.clusters.put(pair)
        if any(settings["limits"] or settings["preempt_by"] == "qos" for settings in sites.values()):
            self.services.start_accounting(list(itertools.chain(*names)))
        threads = ThreadPoolExecutor(workers)
        self.services.stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        return zip(sites, threads.map(self.run_site, sites, sites.values()))


class Tap:
    def __init__(self, planned):
        self.done = self.failed = 0
        print(f"1..{planned}", flush=True)

    def tell(self, name, faults, notes=()):
        self.done += 1
        self.failed += bool(faults)
        print(f"{'not ok' if faults else 'ok'} {self.done} {name}")
        self.remark(*notes, *faults)

    def remark(self, *texts):
        print("".join(f"# {line}\n" for text in texts for line in text.splitlines()), end="", flush=True)


def main():
    options, release = read_options(), slurm_release()
    series = drawing.draw_sites(options.seed, release)
    sites = dict(enumerate(itertools.islice(series, max(options.only or [options.sites])), 1))
    if options.shares:
        sites = {number: shares.suited(settings, number) for number, settings in sites.items()}
        options.cover = 0
    if options.only:
        sites = {number: sites[number] for number in options.only}
    tap, counts = Tap(len(sites) + (0 if options.only else 2)), Counter(sites=len(sites))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="espalier-sites.")))
        folder.chmod(0o755)
        run = Run(options, release, Services(folder, stack))
        for number, report in run.run_all(sites):
            counts.update(report["counts"], faults=len(report["faults"]))
            settings = " ".join(f"{factor}={value}" for factor, value in sites[number].items() if value)
            advice = [settings, f"alone: {run.command_for(number)}"] * bool(report["faults"])
            notes = report["notes"] if options.only or options.tell else ()
            tap.tell(f"site {number}", report["faults"] + advice, notes)
    if not options.only:
        missing = drawing.missing_combinations(sites.values(), release, options.cover) if options.cover else ()
        tap.tell(f"the sites have all combinations of {options.cover} settings", sorted(map(str, missing)))
        wanted = LEAST | {"flowing jobs started": options.steps / 40, "estimates compared": options.plans / 8,
                          "plans of backfill compared": options.plans / 32, "plans borne out": options.plans / 32}
        if options.shares:
            lending = sum(settings["loans"] for settings in sites.values()) / len(sites)
            wanted = {"jobs with GPUs started": options.steps / 10, "loans": 0.4 * lending, "idle GPUs tried": 1}
        if options.answers:
            # A doubt is no fault, so most answers must be without one.
            wanted = LEAST_ANSWERS | dict.fromkeys(["live place: agreed", "explain: agreed"], options.jobs / 2)
        tap.tell("the run saw enough of everything",
                 [f"too few {name}" for name, least in wanted.items() if counts[name] < least * len(sites)])
    tap.remark(*(f"{name}: {count}" for name, count in sorted(counts.items())))
    return int(tap.failed > 0)


sys.exit(main())
