# SPDX-License-Identifier: GPL-2.0-or-later
"""`espalier replay` against a real controller with backfill, on jobs that last seconds in place of hours."""

import heapq
import math
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import layouts
from controller import Controller
from offline import replayed

LAYOUT = layouts.tree((3, 5, 8), sizes=[2], gpus=False)
SPANS = ["none", "best@0:30"]
SETTINGS = ["PriorityType=priority/basic", "SchedulerParameters=sched_interval=1,sched_min_interval=0,"
            "batch_sched_delay=0,bf_interval=1,bf_resolution=1,bf_continue"]
STARTED = re.compile(r"(?:Allocate|Started) JobId=(\d+) (?:NodeList=|in all on )(\S+)")


@dataclass
class Job:
    arrival: float
    size: int
    seconds: int
    minutes: int  # its time limit
    submit: float = 0
    start: float = 0
    nodes: str = ""


def draw(seed, count):
    """Enough work to keep all nodes busy, with limits of up to three times what a job takes."""
    rng = random.Random(seed)
    jobs = []
    for _ in range(count):
        seconds = round(math.exp(rng.uniform(math.log(10), math.log(120))))
        jobs.append(Job(rng.random(), rng.choice([1, 1, 2, 2, 4, 4, 6, 8, 8, 12, 16, 24, 40]), seconds,
                        math.ceil((seconds + 10) * rng.uniform(1, 3) / 60)))
    length = sum(job.size * job.seconds for job in jobs) / len(LAYOUT.cores)
    for job in jobs:
        job.arrival *= length
    return sorted(jobs, key=lambda job: job.arrival)


def run_for_real(jobs, span):
    """Notes when each job was submitted and where it started. Reading the log costs less than asking squeue."""
    by_id, ends, waiting = {}, [], jobs[::-1]
    with Controller(LAYOUT, True, f"placement: {{default_span: '{span}'}}", SETTINGS) as slurm, \
            open(slurm.folder / "log", errors="replace") as log:
        began, unread = time.time(), ""
        while waiting or ends or not all(job.start for job in jobs):
            *lines, unread = (unread + log.read()).split("\n")
            for id, nodes in STARTED.findall("\n".join(lines)):
                by_id[id].start, by_id[id].nodes = time.time(), nodes
                heapq.heappush(ends, (time.time() + by_id[id].seconds, id))
            if ends and ends[0][0] <= time.time():
                slurm.run("scancel", heapq.heappop(ends)[1])
            elif waiting and began + waiting[-1].arrival <= time.time():
                job = waiting.pop()
                id = slurm.run("sbatch", "--parsable", "--wrap=true", "--exclusive", f"-N{job.size}",
                               f"-t{job.minutes}")
                job.submit, by_id[id.strip()] = time.time(), job
            else:
                slurm.check_alive()
                time.sleep(0.05)
    return "JobID|Submit|Start|End|TimelimitRaw|NodeList\n" + "".join(
        f"{id}|{int(job.submit)}|{int(job.start)}|{int(job.start) + job.seconds}|{job.minutes}|{job.nodes}\n"
        for id, job in by_id.items())


def measure(seeds, count):
    cases = [(seed, span) for seed in range(1, seeds + 1) for span in SPANS]
    with ThreadPoolExecutor(len(cases)) as pool:
        histories = list(pool.map(lambda case: run_for_real(draw(case[0], count), case[1]), cases))
    print("| seed | span | mean wait, real | model | error | needless crossings, real | model |\n" + "|---" * 7 + "|")
    for (seed, span), history in zip(cases, histories):
        runs = replayed(LAYOUT, history, "--span", span)
        real, model = runs["recorded"], runs[span]
        crossings = (f"{run['needless_top_crossings'] / run['jobs']:.1%}" for run in (real, model))
        print(f"| {seed} | `{span}` | {real['mean_wait_s']:.1f} s | {model['mean_wait_s']:.1f} s |",
              f"{model['mean_wait_s'] / real['mean_wait_s'] - 1:+.1%} |", " | ".join(crossings), "|")
