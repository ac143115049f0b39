# SPDX-License-Identifier: GPL-2.0-or-later
"""Compares when stock Slurm and Espalier expect a waiting job to start, while both hold the same jobs."""

import re
import subprocess
import time
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import judge
from cluster import Refusal
from judge import WAITS
from records import fields_of, numbers
from services import wait_for
from twins import Twin

# Running jobs end further apart than this. A start "now" has each controller's own reading of the clock.
MARGIN = 30
MOST_QUEUED = 3


class Plan(NamedTuple):
    start: float
    nodes: frozenset

    def waits(self):
        return self.start > time.time() + MARGIN

    def __str__(self):
        return f"in {(self.start - time.time()) / 60:.0f} minutes on {sorted(self.nodes)}"


def plan_of(start, nodes):
    return Plan(datetime.fromisoformat(start).timestamp(), frozenset(f"n{number}" for number in numbers(nodes)))


def estimate(side, request):
    words = ["sbatch", "--test-only", "--wrap=true", *side.options(request)]
    with side.cluster.spawn(*words, stderr=subprocess.PIPE) as sbatch:
        found = re.search(r"to start at (\S+) .*on nodes (\S+)", sbatch.communicate()[1])
    side.cluster.check_alive()
    return found and plan_of(*found.groups())


def cycles(cluster):
    return int(re.search(r"Total cycles: *(\d+)", cluster.run("sdiag").partition("Backfilling stats")[2])[1])


def planned(side, request):
    """Queues the job, and returns it with backfill's plan, or with None if it has none or has started."""
    cluster = side.cluster
    id = cluster.submit(side.options(request))
    enough = cycles(cluster) + 2

    def plan():
        fields = fields_of(cluster.show(f"job {id}")[0])
        if fields["JobState"] != "PENDING":
            return [None]
        if fields.get("SchedNodeList", "(null)") != "(null)" and fields["StartTime"] != "Unknown":
            return [plan_of(fields["StartTime"], fields["SchedNodeList"])]
        # Backfill skips its cycle unless something has changed.
        cluster.run("scontrol", "update", "PartitionName=low", "State=UP")
        return cycles(cluster) >= enough and [None]
    return id, wait_for(plan, "backfill", 0.4)[0]


class Plans:
    def __init__(self, twins):
        self.twins, self.site, self.jobs, self.report = twins, twins.site, twins.jobs, twins.report
        self.ends = {}

    def load(self):
        """Adds jobs that stay, and gives each the same end under both."""
        twins = self.twins
        twins.end([twin for twin in twins.kept if not twin.jobs[0]])
        for _ in range(10):
            if len(twins.kept) < 8:
                request = self.jobs.outsider(pinned=True)
                twins.judge(Twin(request, []), *twins.both(lambda side: side.allocate(request)))
        now = int(time.time())
        for twin in list(twins.kept):
            self.ends[twin] = now + 120 * self.jobs.draw.randint(5, 100)
            words = f"EndTime={datetime.fromtimestamp(self.ends[twin]).isoformat()}"
            states = twins.both(lambda side: side.cluster.job(twin.jobs[side.index].id).state)
            if states != ["RUNNING"] * 2 or any(twins.both(lambda side: side.update(twin.jobs[side.index].id, words))):
                twins.end([twin])
        for twin in twins.kept:
            self.report.note(f"until minute {(self.ends[twin] - now) // 60}: {twin.request}: {twin.jobs[1].holdings}")

    def waiting_request(self):
        """One that is likely to wait, and that stock Slurm's test treats as its real start would."""
        while True:
            request = self.jobs.outsider()
            if (request.task_cpus or 1) == 1 and "," not in request.partition:
                busy = sorted({name for twin in self.twins.kept for name in twin.jobs[1].holdings})
                if "--oversubscribe" not in request.extras and self.jobs.chance(0.6):
                    request = replace(request, exclusive=True)
                idle = [name for name in self.site.nodes if name not in busy]
                return replace(request, excluded=",".join(idle)) if busy and self.jobs.chance(0.6) else request

    def compare(self, kind, request, stock, ours):
        self.report.note(f"{request}: {kind}: stock {stock}; Espalier {ours}")
        if not stock or not stock.waits():
            return
        self.report.count(f"{kind} compared", f"{kind} that were earlier" * bool(ours and ours.start < stock.start))
        if not ours or ours.start > stock.start + MARGIN:
            self.report.fault(f"{request}: {kind}: Espalier's is later; stock {stock}; Espalier {ours}")
        elif ours.start == stock.start and len(ours.nodes) == len(stock.nodes) and \
                self.site.level_of(ours.nodes) > self.site.level_of(stock.nodes):
            self.report.fault(f"{request}: {kind}: Espalier's is higher; stock {stock}; Espalier {ours}")

    def compare_queue(self, requests):
        """A job stays in the queue only if both gave it the same plan, so that the next meets the same state."""
        twins, queued = self.twins, []
        twins.both(lambda side: side.cluster.restart(backfill=True))
        for request in requests:
            try:
                (stock_id, stock), (our_id, ours) = twins.both(lambda side: planned(side, request))
            except Refusal as refusal:
                self.report.note(f"{request}: {refusal}")
                break
            self.compare("plans of backfill", request, stock, ours)
            queued.append((stock_id, our_id))
            if not stock or stock != ours:
                break
        twins.both(lambda side: side.cluster.run("scancel", "--state=PENDING"))
        for side, ids in zip(twins.sides, zip(*queued)):
            side.cluster.cancel(list(ids))
            side.cluster.settle(ids)

    def bear_out(self, request, plan, stock_plan):
        """The job must start once all have ended that would have by then.

        Where jobs share cores, Slurm's test can plan a start that it then refuses. That is no fault if stock Slurm
        made the same plan and breaks it too.
        """
        twins = self.twins
        twins.end([twin for twin in twins.kept if self.ends[twin] <= plan.start])
        attempt = twins.ours.allocate(request)
        self.report.note(f"{request}: at its planned start, {attempt}")
        self.report.count("plans borne out" * (attempt.verdict == judge.STARTED))
        twins.ours.end([attempt.job])
        if attempt.verdict != WAITS:
            return
        in_stock = twins.stock.allocate(request)
        twins.stock.end([in_stock.job])
        if in_stock.verdict == WAITS and stock_plan.start == plan.start:
            self.report.count("plans that stock Slurm breaks too")
        else:
            self.report.fault(f"{request}: planned {plan}, but then it {attempt}; stock {stock_plan}, and {in_stock}")

    def run(self, count):
        if count == 0:
            return
        self.load()
        waiting = []
        for _ in range(count):
            request = self.waiting_request()
            stock, ours = self.twins.both(lambda side: estimate(side, request))
            self.compare("estimates", request, stock, ours)
            if stock and ours and stock.waits() and ours.waits():
                waiting.append((request, ours, stock))
        if waiting:
            self.compare_queue([request for request, *_ in waiting[:MOST_QUEUED]])
            self.bear_out(*min(waiting, key=lambda each: each[1].start))
        if self.site.preemption:
            self.twins.drop_the_disturbed()
