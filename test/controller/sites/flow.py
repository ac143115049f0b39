# SPDX-License-Identifier: GPL-2.0-or-later
"""Espalier alone, with a queue, backfill, and scripts that start and end while other jobs are placed.

The seed fixes the requests but not when the schedulers run, so only what holds in every order is checked.
"""

import time

import judge
from cluster import Refusal
from jobs import Request
from services import wait_for

MOST_PENDING = 6


class Flow:
    def __init__(self, site, cluster, promises, jobs, report, running):
        self.site, self.cluster, self.promises, self.jobs, self.report = site, cluster, promises, jobs, report
        self.draw = jobs.draw
        self.requests = {job.id: request for request, job in running}  # of the jobs that have not ended
        self.starts = {(job.id, job.restarts) for _, job in running}
        self.batch = set()

    def look(self):
        found = self.cluster.snapshot(self.requests)
        running = [(self.requests[job.id], job) for job in found if job.holdings]
        faults = list(self.promises.broken(running))
        for request, job in running:
            if (job.id, job.restarts) not in self.starts:
                self.starts.add((job.id, job.restarts))
                member = bool(request.pool_in(job.partition))
                self.report.count("flowing jobs started", "flowing members started" * member,
                                  "jobs started in slices" * bool(request.slice))
                self.report.note(f"job {job.id} has started in {job.partition} with {job.holdings}")
                beside = [(other.id, other.partition, other.holdings) for _, other in running
                          if other is not job and other.holdings.keys() & job.holdings.keys()]
                faults += [f"job {job.id} ({request}): {fault}; it has {job.holdings}, beside {beside}"
                           for fault in self.faults_of(request, job, running)]
        # A member may have priority 1 for an instant, inside a pass of a scheduler.
        faults += [f"job {job.id} ({self.requests[job.id]}) has priority 1" for job in found
                   if job.priority == 1 and self.cluster.job(job.id).priority == 1]
        for fault in faults:
            self.report.fault(fault)
        self.requests = {job.id: self.requests[job.id] for job in found
                         if job.holdings or job.state in ("PENDING", "COMPLETING")}
        return [job for job in found if job.id in self.requests]

    def faults_of(self, request, job, running):
        site = self.site

        def may_share(each):
            return site.preemption == "SUSPEND" or (site.oversubscribe in ("YES", "FORCE:2")
                                                    and each.partition in ("low", "high"))
        neighbours = [(each, other) for each, other in running
                      if other.id != job.id and not (may_share(job) and may_share(other))]
        found = judge.intrusions(site, request, job, neighbours)
        # Stock Slurm too gives a partition with its own CR_Socket the cores that other partitions hold.
        if site.partition_select == "CR_Socket" != site.select.removesuffix("_Memory"):
            alike = [(each, other) for each, other in neighbours
                     if (other.partition == "side") == (job.partition == "side")]
            found = found - {"another job's CPU"} | judge.intrusions(site, request, job, alike)
        unmet = judge.unmet(site, request, job)
        if (request.task_cpus or 1) > 1 and not judge.counts_whole_tasks(site, job):
            unmet -= judge.ODD_CPUS  # as under stock Slurm, with which the first stage compares them
        if judge.may_starve_gpus(site, request, job):
            unmet.discard("too few CPUs for its GPUs")
        if judge.breaks_slices(site, request, job):
            found.add("broken slices")
        return unmet | found

    def submit(self, request, script):
        id = self.cluster.submit(request.options(), script)
        self.requests[id] = request
        self.batch.add(id)
        self.report.note(f"job {id}: {request}")
        self.report.count("flowing jobs")

    def operate(self, found):
        pending = [job for job in found if job.state == "PENDING"]
        running = [job for job in found if job.holdings]
        roll = self.draw.random()
        if len(pending) > MOST_PENDING or (roll < 0.2 and running):
            # The oldest that waits may never run, and would leave the main scheduler nothing to start.
            ended = pending[0] if len(pending) > MOST_PENDING else self.draw.choice(running)
            self.report.note(f"job {ended.id} is cancelled")
            self.cluster.cancel([ended.id])
        elif roll < 0.3 and pending:
            job = self.draw.choice(pending)
            words, changed = self.jobs.update(self.requests[job.id])
            self.report.note(f"job {job.id}: {words}")
            self.cluster.update(job.id, words)
            self.requests[job.id] = changed
            self.report.count("updates")
        elif roll < 0.36 and (batch := [job.id for job in running if job.id in self.batch]):
            self.report.note(f"job {batch[0]} is requeued")
            self.cluster.requeue(batch[0])
            self.cluster.update(batch[0], "StartTime=now+2")
            self.report.count("requeues")
        else:
            self.submit(self.jobs.queued(), f"exec sleep {self.draw.choice([1, 2, 'infinity'])}")

    def churn(self, steps):
        for _ in range(steps):
            found = self.look()
            try:
                self.operate(found)
            except Refusal as refusal:
                self.report.note(f"  refused: {refusal}")
            time.sleep(0.15)
        self.look()

    def stream(self, count):
        """Jobs for several nodes that end at once, so that messages are on their way during every choice."""
        self.cluster.cancel(list(self.requests))
        self.requests = {}
        request = Request("low", 1, 3, account="free" * self.site.has_database)
        self.cluster.submit([*request.options(), f"--array=1-{count}"], "true")
        try:
            wait_for(lambda: not self.cluster.run("squeue", "-h"), "a stream of jobs to end", 0.4)
        except TimeoutError as error:
            raise TimeoutError(f"{error}: {self.cluster.run('squeue', '-ho', '%i %P %T %r %N;').split()}") from error
        self.report.count(*["streamed jobs"] * count)
