# SPDX-License-Identifier: GPL-2.0-or-later
"""One seeded stream of jobs through several real controllers, in simulated minutes.

A job holds its allocation until its minute has come and it is cancelled. Backfill holds no nodes for jobs that wait,
since its clock is the real one; so each minute starts, in order, every job that fits.
"""

import re
import time
from collections import Counter
from dataclasses import dataclass

SETTINGS = ["PriorityType=priority/basic", "SchedulerParameters=sched_interval=-1,defer,bf_interval=1,"
            "bf_min_prio_reserve=4294967295,bf_max_job_test=1000"]


@dataclass(frozen=True)
class Job:
    kind: str
    options: tuple
    cpus: int
    megabytes: int
    gpus: int
    minutes: int


class Run:
    """Keeps so many jobs of each kind waiting."""

    def __init__(self, slurm, streams):
        self.slurm, self.streams = slurm, streams
        self.minute, self.waiting, self.running = 0, {}, {}  # by id: job and arrival; job, node and end
        self.waits = []  # of each job that has started, its kind and its minutes

    def submit(self, job):
        id = self.slurm.run("sbatch", "--parsable", "--wrap=true", f"-t{job.minutes}", f"-c{job.cpus}",
                            f"--mem={job.megabytes}", *job.options).strip()
        self.waiting[id] = job, self.minute

    def passes(self):
        return int(re.search(r"Backfilling stats.*?Total cycles: *(\d+)", self.slurm.run("sdiag"), re.S)[1])

    def step(self, depths, arrivals=()):
        self.minute += 1
        if ended := [id for id, (_, _, end) in self.running.items() if end <= self.minute]:
            self.slurm.run("scancel", *ended)
            self.running = {id: each for id, each in self.running.items() if id not in ended}
        lacking = Counter(depths) - Counter(job.kind for job, _ in self.waiting.values())
        for job in [*arrivals, *(next(self.streams[kind]) for kind in lacking.elements())]:
            self.submit(job)
        before = self.passes()
        while self.passes() == before:
            self.slurm.run("scontrol", "update", f"JobId={max(self.waiting, key=int)}", "Comment=wake")
            time.sleep(0.25)
        for id, node in map(str.split, self.slurm.run("squeue", "-h", "-tCF,R", "-o%i %N").splitlines()):
            if id in self.waiting:
                job, arrival = self.waiting.pop(id)
                self.running[id] = job, int(node[1:]), self.minute + job.minutes
                self.waits.append((job.kind, self.minute - arrival))

    def used(self, resource, node=None):
        return sum(getattr(job, resource) for job, its_node, _ in self.running.values() if node in (None, its_node))
