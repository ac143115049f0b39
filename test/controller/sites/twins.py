# SPDX-License-Identifier: GPL-2.0-or-later
"""Gives the same operations to stock Slurm and to Espalier, and keeps the two in the same state.

One job at a time is eligible, and it stays only if both gave it the same cores, memory and GPUs. Stock Slurm has
the pools' cores and memory as specialised ones, so that it shows what other jobs should get, and it runs no members.
"""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import judge
from cluster import Refusal
from jobs import Request, for_stock
from judge import BARRED, REFUSED, STARTED, WAITS
from records import Job
from services import wait_for

LATER = "--begin=now+1day"
MOST_KEPT = 9


@dataclass
class Attempt:
    verdict: str
    job: Job = None
    victims: int = 0
    said: str = ""

    def __str__(self):
        got = f" in {self.job.partition} with {self.job.holdings}" if self.verdict == STARTED else f" ({self.said})"
        return self.verdict + got + f" and preempted {self.victims}" * bool(self.victims)


@dataclass(eq=False)
class Twin:
    request: Request
    jobs: list  # under stock Slurm, where a member has None, and under Espalier
    batch: bool = False
    drift: int = None


class Side:
    def __init__(self, twins, cluster, index):
        self.twins, self.site, self.cluster, self.index = twins, twins.site, cluster, index
        self.failures = 0

    def kept(self):
        return [(twin.request, twin.jobs[self.index]) for twin in self.twins.kept if twin.jobs[self.index]]

    def options(self, request):
        return (request if self.index else for_stock(self.site, request)).options()

    def survivors(self):
        kept = self.kept()
        if not self.site.preemption:
            return kept
        now = self.cluster.settle([job.id for _, job in kept])
        return [(request, job) for (request, _), job in zip(kept, now) if job.holdings]

    def started(self, request, job, survivors):
        suspended = sum("CPU" in judge.shared_parts(job, other) and judge.outranks(self.site, request, job, each, other)
                        for each, other in survivors)
        return Attempt(STARTED, job, len(self.kept()) - len(survivors) + suspended)

    def allocate(self, request):
        """The attempt that preempts does not start the job."""
        left = len(self.kept())
        while True:
            try:
                job = self.cluster.job(self.cluster.allocate(self.options(request)))
                return self.started(request, job, self.survivors())
            except Refusal as refusal:
                said = " ".join(str(refusal).split())
            before, left = left, len(self.survivors())
            self.failures += 1
            if left == before:
                return Attempt(judge.verdict_of(said), victims=len(self.kept()) - left, said=said)

    def submit(self, request):
        try:
            return Attempt(WAITS, self.cluster.job(self.cluster.submit([*self.options(request), LATER])))
        except Refusal as refusal:
            self.failures += 1
            return Attempt(REFUSED, said=" ".join(str(refusal).split()))

    def update(self, id, words):
        try:
            return self.cluster.update(id, words)
        except Refusal as refusal:
            return str(refusal)

    def release(self, request, id):
        """It waits if a whole pass of the scheduler neither starts it nor preempts for it."""
        cluster, left = self.cluster, len(self.kept())
        cluster.update(id, "StartTime=now")
        while True:
            enough = cluster.passes() + 2
            wait_for(lambda: cluster.job(id).holdings or cluster.passes() >= enough, "the scheduler", 0.4)
            job, survivors = cluster.job(id), self.survivors()
            if job.holdings:
                return self.started(request, job, survivors)
            assert job.state == "PENDING", f"{job} failed on its node: {cluster.node_errors()}"
            before, left = left, len(survivors)
            if left == before:
                verdict = WAITS if job.reason == "Resources" else BARRED
                return Attempt(verdict, job, len(self.kept()) - left, job.reason)

    def faults_of(self, request, job):
        return judge.unmet(self.site, request, job) | judge.intrusions(self.site, request, job, self.survivors())

    def end(self, jobs):
        ids = [job.id for job in jobs if job]
        self.cluster.cancel(ids)
        self.cluster.settle(ids)


class Twins:
    def __init__(self, site, stock, ours, promises, jobs, report):
        self.site, self.promises, self.jobs, self.draw, self.report = site, promises, jobs, jobs.draw, report
        self.sides = self.stock, self.ours = Side(self, stock, 0), Side(self, ours, 1)
        self.threads = ThreadPoolExecutor(1)
        self.kept, self.requeued = [], []
        # Under priority/basic each submission or requeue takes the next priority, and a submission that fails
        # may. So the two drift apart, by no more than the number of those that only one of them may have had.
        self.drift, self.slack, self.all_slack = 0, len(site.pool_nodes), 0

    def both(self, action):
        first = self.threads.submit(action, self.stock)
        second = action(self.ours)
        return [first.result(), second]

    def check_priority(self, twin):
        stock, ours = twin.jobs
        # A member may have priority 1 for an instant, inside a pass of a scheduler.
        priority = ours.priority if ours.priority != 1 else self.ours.cluster.job(ours.id).priority
        drift, allowed = stock.priority - priority, [0]
        if self.site.priority == "basic" and twin.drift is None:
            for side in self.sides:
                self.slack, side.failures = self.slack + side.failures, 0
            allowed = range(self.drift - self.slack, self.drift + self.slack + 1)
            if drift in allowed:
                twin.drift, self.drift, self.slack, self.all_slack = drift, drift, 0, self.all_slack + self.slack
        elif self.site.priority == "basic":
            allowed = [twin.drift]
        if drift not in allowed and stock.partition == ours.partition:
            self.report.fault(f"{twin.request}: priority {priority}, not {stock.priority - allowed[len(allowed) // 2]}")

    def stock_accepts(self, request):
        """Where a node that it names is busy, salloc does not tell whether a job could ever run."""
        if request.slice:
            sizes = range(request.least_nodes, request.most_nodes + 1)
            # Slurm queues a job that names a node of another's reservation without a test.
            closed = self.site.reserved_nodes if self.site.reservation == "nodes" and not request.reserved else ()
            nodes = [name for name in self.site.nodes if name not in closed]
            return any(self.stock_accepts(replace(request, slice=0, named=names, least_nodes=size, most_nodes=size))
                       for size in sizes for names in itertools.combinations(nodes, size)
                       if set(request.named) <= set(names) and judge.are_sliced(self.site, request, names))
        attempt = self.stock.submit(request)
        self.report.note(f"  as a batch job, {request}: stock {attempt}")
        self.stock.end([attempt.job])
        self.slack += 1
        return attempt.verdict != REFUSED

    def judge(self, twin, stock, ours):
        """Ends the job, unless it can stay."""
        request, twin.jobs, faults = twin.request, [stock.job, ours.job], set()
        self.report.note(f"{request}: stock {stock}; Espalier {ours}")
        self.report.count("jobs", f"jobs that {ours.verdict}", "jobs that preempted" * bool(ours.victims),
                          "jobs that only Espalier started" * (ours.verdict == STARTED != stock.verdict))
        if stock.verdict == STARTED != ours.verdict and not judge.is_rightly_withheld(self.site, request, stock.job):
            faults.add("delayed" if ours.verdict != REFUSED else "refused")
        if (stock.verdict, ours.verdict) == (WAITS, REFUSED) and (twin.batch or self.stock_accepts(request)):
            faults.add("refused")
        victims = stock.victims + ours.victims
        self.slack += victims
        if stock.verdict == STARTED == ours.verdict:
            faults.add(judge.worse_place(self.site, request, stock, ours))
            self.check_priority(twin)
        else:
            self.slack += 1
        same = False
        if ours.verdict == STARTED:
            faults.update(self.promises.broken([*self.ours.survivors(), (request, ours.job)]))
            faults |= self.faults_of_start(twin, stock, ours)
            faults.add(judge.breaks_slices(self.site, request, ours.job) and "broken slices")
            self.report.count("jobs started in slices" * bool(request.slice))
            same = stock.verdict == STARTED and twin.jobs[0] is stock.job and \
                (stock.job.partition, stock.job.holdings) == (ours.job.partition, ours.job.holdings)
        for fault in filter(None, faults):
            self.report.fault(f"{request}: {fault}; stock {stock}; Espalier {ours}")
        if same and not (stock.victims or ours.victims or any(faults)) and (request.named or twin.batch
                                                                            or self.jobs.chance(0.3)):
            self.kept.append(twin)
        else:
            self.end([twin])
        if self.site.preemption:
            self.drop_the_disturbed()

    def faults_of_start(self, twin, stock, ours):
        """Stock Slurm has faults of its own, so it is asked what it would have given on the same nodes."""
        request, job = twin.request, ours.job
        faults = self.ours.faults_of(request, job)
        if stock.verdict != STARTED or (stock.job.partition, set(stock.job.holdings)) != (job.partition,
                                                                                          set(job.holdings)):
            if not faults and not judge.takes_all_of_something(self.site, request, job):
                return set()
            self.stock.end([stock.job])
            stock = self.stock.allocate(replace(request, partition=job.partition, named=sorted(job.holdings),
                                                least_nodes=len(job.holdings), most_nodes=len(job.holdings)))
            twin.jobs[0] = stock.job
            self.slack += 1
            self.report.note(f"  on those nodes, stock {stock}")
            if stock.verdict != STARTED and judge.may_join_others(self.site, request, job):
                alone = [(each, other) for each, other in self.ours.survivors()
                         if judge.is_exclusive(self.site, each, other)
                         and not judge.may_join_others(self.site, each, other)]
                return judge.unmet(self.site, request, job) | judge.intrusions(self.site, request, job, alone)
            if stock.verdict != STARTED:
                return faults
        self.report.count("starts compared on the same nodes")
        return (faults - self.stock.faults_of(request, stock.job)) | judge.differences(
            self.site, for_stock(self.site, request), stock.job, job)

    def end(self, twins):
        self.kept = [twin for twin in self.kept if twin not in twins]
        if twins:
            self.both(lambda side: side.end([twin.jobs[side.index] for twin in twins]))

    def drop_the_disturbed(self):
        left = [{job.id: job for _, job in side.survivors()} for side in self.sides]
        members = [twin for twin in self.kept if not twin.jobs[0]]
        for twin in members:
            member = left[1].get(twin.jobs[1].id)
            # Under gang scheduling, members that share a core take turns.
            in_turns = any("CPU" in judge.shared_parts(twin.jobs[1], each.jobs[1]) for each in members if each != twin)
            if not member or (member.state != "RUNNING" and not in_turns):
                self.report.fault(f"{twin.request}: a member was preempted from outside its pool")
        self.end([twin for twin in self.kept if any(job and job.id not in ids for job, ids in zip(twin.jobs, left))])

    def allocate(self):
        limited = [twin.request for twin in self.kept if twin.request.is_limited()]
        busy = sorted({name for twin in self.kept for name in twin.jobs[1].holdings} & set(self.site.side_nodes))
        if self.site.limits == "qos" and all(each.qos != "onenode" for each in limited) and self.jobs.chance(0.25):
            request = self.jobs.first_under_limit()
        elif self.site.partition_select and busy and self.jobs.chance(0.05):
            request = self.jobs.glutton(self.draw.choice(busy))
        elif self.site.preemption and len(self.kept) > 2 and self.jobs.chance(0.12):
            request = self.jobs.rival(min(self.draw.choice(self.kept).jobs[1].holdings))
        elif limited and self.jobs.chance(0.25):
            request = self.jobs.sibling(self.draw.choice(limited))
        else:
            request = self.jobs.shaped(self.jobs.outsider(pinned=self.jobs.chance(0.8 if len(self.kept) < 4 else 0.15)))
        self.judge(Twin(request, []), *self.both(lambda side: side.allocate(request)))

    def allocate_member(self):
        request = self.jobs.member()
        members = self.ours.kept()
        ours, stock = self.ours.allocate(request), self.stock.submit(request)
        self.report.note(f"{request}: Espalier {ours}")
        self.report.count("jobs", f"jobs that {ours.verdict}", "members started" * (ours.verdict == STARTED))
        faults = ["a needless preemption"] * bool(ours.victims and self.promises.has_room(request, members))
        twin = Twin(request, [stock.job, ours.job])
        if ours.verdict == STARTED:
            faults += [*judge.unmet(self.site, request, ours.job),
                       *self.promises.broken([*self.ours.survivors(), (request, ours.job)])]
        elif self.promises.has_room(request, members):
            faults.append("its pool has room")
        if stock.job and ours.job:
            self.check_priority(twin)
        else:
            self.slack += 1
        for fault in faults:
            self.report.fault(f"{request}: {fault}; Espalier {ours}")
        # Jobs in a partition with OverSubscribe=EXCLUSIVE wait for members to leave.
        if ours.job and not faults and self.site.oversubscribe != "EXCLUSIVE":
            self.stock.end([stock.job])
            self.kept.append(Twin(request, [None, ours.job]))
        else:
            self.end([twin])

    def submit(self):
        request = self.jobs.outsider(pinned=self.jobs.chance(0.7))
        attempts = self.both(lambda side: side.submit(request))
        twin = Twin(request, [attempt.job for attempt in attempts], batch=True)
        if not all(twin.jobs):
            if twin.jobs[0]:
                attempts[0] = self.stock.release(request, twin.jobs[0].id)
            return self.judge(twin, *attempts)
        self.check_pending(twin)
        self.release(twin)

    def check_pending(self, twin):
        stock, ours = twin.jobs = self.both(lambda side: side.cluster.job(twin.jobs[side.index].id))
        self.check_priority(twin)
        if twin.request == for_stock(self.site, twin.request) and ours.oversubscribe != stock.oversubscribe:
            self.report.fault(f"{twin.request}: waits with OverSubscribe={ours.oversubscribe}, "
                              f"not {stock.oversubscribe}")

    def release(self, twin):
        if self.jobs.chance(0.7):
            words, changed = self.jobs.update(twin.request)
            stock, ours = self.both(lambda side: side.update(twin.jobs[side.index].id, words))
            self.report.note(f"{twin.request}: update {words}: stock {stock or 'agrees'}; Espalier {ours or 'agrees'}")
            if stock or ours:
                if not stock and self.stock.release(changed, twin.jobs[0].id).verdict == STARTED:
                    self.report.fault(f"{twin.request}: {words} is refused: {ours}")
                self.end([twin])
                return self.drop_the_disturbed()
            twin.request = changed
            self.report.count("updates")
            self.check_pending(twin)
        self.judge(twin, *self.both(lambda side: side.release(twin.request, twin.jobs[side.index].id)))

    def requeue(self):
        """It is released at the end, so that it may wait over a restart."""
        if twin := next((twin for twin in self.kept if twin.batch), None):
            self.kept.remove(twin)
            self.both(lambda side: side.cluster.requeue(twin.jobs[side.index].id))
            self.report.note(f"{twin.request}: requeued")
            self.report.count("requeues")
            # Espalier looks twice a second for the end of the epilog, to give the job its fields back.
            time.sleep(1.5)
            if self.stock.cluster.job(twin.jobs[0].id).priority != twin.jobs[0].priority:
                twin.drift = None  # later releases give it a new one
            self.check_pending(twin)
            self.requeued.append(twin)

    def restart(self):
        self.report.note("restart")
        self.report.count("restarts")
        self.both(lambda side: side.cluster.restart())
        self.slack += 2 * (self.all_slack + self.slack + sum(side.failures for side in self.sides))
        for twin in self.kept:
            for side, before in zip(self.sides, twin.jobs):
                if before and (after := side.cluster.job(before.id)).holdings != before.holdings:
                    self.report.fault(f"{twin.request}: had {before} before the restart, and {after} after it")

    def run(self, count, restarts):
        special = [self.submit, self.submit, self.requeue, *[self.restart] * restarts]
        plan = dict(zip(sorted(self.draw.sample(range(3, count), len(special))), special))
        for turn in range(count):
            if turn in plan:
                plan[turn]()
            (self.allocate_member if self.site.pools and self.jobs.chance(0.15) else self.allocate)()
            if len(self.kept) > MOST_KEPT or (self.kept and self.jobs.chance(0.08)):
                ended = self.draw.choice(self.kept)
                self.report.note(f"{ended.request}: ended")
                self.end([ended])
        for twin in self.requeued:
            time.sleep(2)  # a slurmd rejects a new run that began in the second in which the old one ended
            self.check_pending(twin)
            self.release(twin)
