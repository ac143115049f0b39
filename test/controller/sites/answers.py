# SPDX-License-Identifier: GPL-2.0-or-later
"""Asks `espalier place` and `espalier explain` about each job, and then sees what the controller does with it.

First the site has running jobs, a reservation, limits and licences, and `place` and `explain` read those from the
controller. Then it is idle but for drained nodes, which offline `place` is told are busy.
"""

import json
import os
from dataclasses import dataclass, replace

import records
from cluster import Refusal
from configuration import listed

LATER = "--begin=now+1day"
MOST_KEPT = 9
LICENCES = 3
SIDE_LIMITS = ["", "", "MaxNodes=2", "MinNodes=2", "MaxTime=700", "MaxCPUsPerNode=4", "DefMemPerNode=3000",
               "MaxMemPerCPU=1000", "MaxMemPerNode=8000"]


def add_limits(site, draw):
    """What only this test draws."""
    site.side_limits = draw.choice(SIDE_LIMITS)
    site.more_settings = [f"Licenses=lic:{LICENCES}"]


def names_in(hostlist):
    return {f"n{number}" for number in records.numbers(hostlist)}


@dataclass
class Answer:
    """What the command says. `fits` is None where it has a doubt."""
    fits: bool = False
    nodes: set = None
    refuses: bool = False
    said: str = ""


@dataclass
class Fate:
    """What the controller does."""
    job: records.Job = None
    refused: bool = False
    disturbs: bool = False  # it preempted, or took cores that are in use
    said: str = ""

    def outcome(self):
        return "started" if self.job else "were refused" if self.refused else "waited"

    def __str__(self):
        return f"started on {listed(self.job.holdings)} in {self.job.partition}" if self.job else self.said


class Answers:
    def __init__(self, site, cluster, jobs, report):
        self.site, self.cluster, self.jobs, self.draw, self.report = site, cluster, jobs, jobs.draw, report
        self.program = os.environ["ESPALIER_PREFIX"] + "/bin/espalier"
        self.kept = []

    def ask(self, *words):
        return json.loads(self.cluster.run(self.program, *words, "--json"))

    def place(self, options):
        try:
            said = self.ask("place", *options)
        except Refusal as refusal:
            return Answer(refuses=True, said=str(refusal))
        fits = None if said["doubt"] else said["starts_now"]
        return Answer(fits, names_in(said["nodes"]), said=json.dumps(said))

    def explain(self, id):
        said = self.ask("explain", id)
        answer = Answer(said["fits_now"], said["best_now"] and names_in(said["best_now"]["nodes"]),
                        said=json.dumps(said))
        if said["fits_now"] is False and all(each["kind"] == "begin" for each in said["obstacles"]):
            self.report.fault(f"explain names nothing in the way: {answer.said}")
        self.report.count(*{f"explain named: {each['kind']}" for each in said["obstacles"] if each["kind"] != "begin"})
        return answer

    def survivors(self):
        if self.site.preemption:
            self.kept = [job for job in self.cluster.settle([job.id for job in self.kept]) if job.holdings]
        return self.kept

    def allocate(self, options):
        """The attempt that preempts does not start the job."""
        at_first = left = len(self.kept)
        while True:
            try:
                job = self.cluster.job(self.cluster.allocate(options))
            except Refusal as refusal:
                before, left = left, len(self.survivors())
                if left == before:
                    return Fate(disturbs=left < at_first, said=" ".join(str(refusal).split()))
                continue
            if job.state == "PENDING":  # salloc calls it granted when it waits for a partition's limit on memory
                self.cluster.cancel([job.id])
                return Fate(said=f"waits for {job.reason}")
            shares = any(holding.cpus & other.holdings[name].cpus for other in self.survivors()
                         for name, holding in job.holdings.items() if name in other.holdings)
            return Fate(job, disturbs=shares or len(self.kept) < at_first)

    def end(self, jobs):
        ids = [job.id for job in jobs]
        self.kept = [job for job in self.kept if job.id not in ids]
        self.cluster.cancel(ids)
        self.cluster.settle(ids)

    def difference(self, answer, fate):
        """Its name, and whether it is a fault."""
        if fate.job and (answer.refuses or answer.fits is False):
            if fate.disturbs and not answer.refuses:
                return "said to wait, and started by preempting or sharing cores", False
            return "said to be refused, and started" if answer.refuses else "said to wait, and started", True
        if answer.fits is None:
            return "in doubt, and " + fate.outcome(), False
        if fate.refused != answer.refuses:
            # Slurm queues a job that passes a partition's limits, for good.
            return ("said to be refused, and was queued", False) if answer.refuses else ("was refused", True)
        if not fate.job:
            return ("said to fit, and waited", True) if answer.fits else ("agreed", False)
        got = set(fate.job.holdings)
        if answer.nodes in (None, got):
            return "agreed", False
        if fate.disturbs:
            return "started elsewhere by preempting or sharing cores", False
        if self.site.level_of(got) == self.site.level_of(answer.nodes):
            return "started on other nodes of the same level", False
        return "started on another level", True

    def compare(self, request, answers, fate):
        self.report.count("jobs", f"jobs that {fate.outcome()}")
        self.report.note(f"{request}: {fate}")
        for who, answer in answers.items():
            difference, is_fault = self.difference(answer, fate)
            self.report.count(f"{who}: {difference}")
            tell = self.report.fault if is_fault else self.report.note
            if difference != "agreed":
                tell(f"{request}: {who}: {difference}; {fate}; {answer.said}")
            for job in self.kept if is_fault else []:
                self.report.note(f"job {job.id} in {job.partition} holds {job.holdings}")

    def try_job(self, request, answers):
        """A batch job that may not begin yet shows whether it is accepted, and is there to be explained."""
        options = request.options()
        answers["live place"] = self.place(options)
        try:
            id = self.cluster.submit([*options, LATER])
        except Refusal as refusal:
            fate = Fate(refused=True, said=" ".join(str(refusal).split()))
        else:
            answers["explain"] = self.explain(id)
            if request.most_nodes > request.least_nodes and any("--span" in each for each in request.extras):
                answers["explain"].nodes = None  # "best now" is without the span, and so may have more of the range
            self.cluster.cancel([id])
            fate = self.allocate(options)
            # An immediate job may be turned away for its first partition. A queued one goes on to the next.
            partitions = sorted(request.partition.split(","), key=self.site.tier_of, reverse=True)
            for name in partitions if "," in request.partition else []:
                if not fate.job and "nodes are busy" not in fate.said:
                    fate = self.allocate(replace(request, partition=name).options())
        self.compare(request, answers, fate)
        return fate

    def request(self, pinned=False):
        site, jobs, pick = self.site, self.jobs, self.draw.choice
        request = jobs.member() if site.pools and not pinned and jobs.chance(0.15) else jobs.outsider(pinned)
        request = jobs.shaped(request)
        by_gpu = request.gpus and not request.task_cpus
        by_default = request.gpus and request.megabytes is None and not request.cpu_megabytes
        shares = "--oversubscribe" in request.extras
        extras = [(0.12, f"-Llic:{pick([1, 2])}"), (0.1, "--span=leaf"), (0.05, "--span=best"),
                  (0.05 * (not shares), "--whole-nodes"), (0.05, f"--among={listed(site.side_nodes)}"),
                  (0.05, "--hint=nomultithread"), (0.05, "--time=800"), (0.03, "--use-min-nodes"),
                  (0.25 * bool(by_gpu), f"--cpus-per-gpu={pick([2, 3])}"),
                  (0.25 * bool(by_default), f"--mem-per-gpu={pick([1000, 6000])}")]
        request.extras += [extra for share, extra in extras if jobs.chance(share)]
        if request.partition == "whole" and not pinned and request.tasks and jobs.chance(0.5):
            request.least_nodes = request.most_nodes = 0  # shared or whole
        return request

    def on_idle_site(self, count):
        self.end(self.kept)
        if self.site.reservation:
            self.cluster.run("scontrol", "delete", "ReservationName=held")
        busy = self.draw.sample(sorted(self.site.nodes), self.draw.choice([0, 1, 2, 3]))
        if busy:
            self.cluster.run("scontrol", "update", f"NodeName={listed(busy)}", "State=DRAIN", "Reason=busy")
        for _ in range(count):
            request = self.request()
            request.reserved = False
            answers = {}
            # The files do not have the limits. Unlike a drained node, a busy one takes members and counts for `best`.
            is_member = request.pool_in(request.partition) or (request.gpus and self.site.gpu_pools)
            differs = busy and (is_member or "--span=best" in request.extras)
            if not request.is_limited() and not differs:
                answers["offline place"] = self.place([*request.options(), "--topology=topology.conf",
                                                       *[f"--busy={listed(busy)}"] * bool(busy)])
            fate = self.try_job(request, answers)
            self.end([fate.job] * bool(fate.job))

    def under_load(self, count):
        for _ in range(count):
            fate = self.try_job(self.request(pinned=self.jobs.chance(0.6 if len(self.kept) < 4 else 0.1)), {})
            if fate.job:
                self.kept.append(fate.job)
                if fate.disturbs or (len(fate.job.holdings) > 2 and self.jobs.chance(0.7)):
                    self.end([fate.job])
            # What takes turns, or waits to be resumed, changes by the clock.
            self.end([job for job in self.survivors() if job.state != "RUNNING"])
            if len(self.kept) > MOST_KEPT or (self.kept and self.jobs.chance(0.1)):
                self.end([self.draw.choice(self.kept)])
