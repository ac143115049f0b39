# SPDX-License-Identifier: GPL-2.0-or-later
"""Sites whose GPUs own cores and whose pools lend, and what they promise. Only Slurm's records are read."""

import time
from collections import Counter

import judge
from cluster import Refusal
from configuration import POOL_MEGABYTES, listed
from flow import Flow
from jobs import Jobs, Request
from promises import Promises
from services import wait_for

SHARE_MEGABYTES = 2500
LOAN_MINUTES = 30
LENDING = {"partitions": ["side"], "max_time": LOAN_MINUTES}


def suited(settings, number):
    """The drawn settings with GPUs, less what such pools refuse."""
    by_socket = settings["select"] == "CR_Socket_Memory"
    return {**settings, "gpus": settings["gpus"] or "typed+cores", "restricted_cores": False, "partition_select": None,
            "select": "CR_Core_Memory" if by_socket else settings["select"], "loans": number % 2 == 0}


def add_shares(site):
    memory = {"memory_per_gpu": SHARE_MEGABYTES} if site.counts_memory else {}
    has_v100 = any("v100" in node.gpus for node in site.nodes.values())
    site.gpu_cores = {"v100": 2} if has_v100 and not site.pools else {}
    site.gpu_pools = [{"name": "large", "gres": ["gpu:v100"], "cores_per_gpu": 2, **memory}] * bool(site.gpu_cores)
    site.gpu_pools.append({"name": "feed", "cores_per_gpu": 1, **memory})
    site.more_settings = [*site.more_settings, "PartitionName=probe Nodes=ALL DefaultTime=600 PriorityJobFactor=1"]
    site.lending = {"lend": LENDING} if site.loans else {}


class ShareJobs(Jobs):
    """Most ask for GPUs, in every way."""

    def add_gpus(self, request):
        pick = self.draw.choice
        for _ in range(2):
            if not request.gpus:
                super().add_gpus(request)
        if not request.gpus:
            return
        if not request.task_cpus and self.chance(0.2):
            request.extras.append(f"--cpus-per-gpu={pick([1, 2, 3])}")
        if request.megabytes is None and not request.cpu_megabytes and self.chance(0.2):
            request.extras.append(f"--mem-per-gpu={pick([2000, 2500, 4000])}")

    def partition(self, pinned):
        return "side" if self.site.loans and self.chance(0.4) else super().partition(pinned)

    def update(self, request):
        """None that could reach a job that has just started on a loan, and make it longer."""
        return "Nice=50", request


class SharePromises(Promises):
    """Which cores each GPU owns is learnt on the idle cluster, from jobs that ask for just that much."""

    def __init__(self, site, cluster):
        super().__init__(site, cluster)
        self.owned = {}  # by node and GPU
        ids = [cluster.allocate(self.probe(name, kind).options())
               for name, node in site.nodes.items() for kind in node.gpus]
        for job in cluster.jobs(ids):
            (name, holding), = job.holdings.items()
            (gpu,), node = holding.gpus, site.nodes[name]
            assert not holding.cpus & (self.pool_cpus(name) | self.gpu_cpus(name)), f"{job} has another's share"
            self.owned[name, gpu[1]] = holding.cpus
            if site.gpus == "typed+cores" and not site.pools and not site.special_cores:
                sockets = {cpu * site.sockets // node.cpus for cpu in holding.cpus}
                assert sockets == {gpu[1] * site.sockets // len(node.gpus)}, f"{job} is not on its GPU's socket"
        cluster.cancel(ids)
        cluster.settle(ids)

    def probe(self, name, kind):
        """A job for one GPU and all that it owns."""
        site = self.site
        return Request("probe", 1, 1, task_cpus=site.gpu_cores.get(kind, 1) * site.nodes[name].threads,
                       megabytes=SHARE_MEGABYTES, gpus=1, gpu_type=kind, named=[name],
                       account="free" * site.has_database)

    def gpu_cpus(self, name, numbers=range(4)):
        return frozenset().union(*(self.owned.get((name, number), ()) for number in numbers))

    def may_borrow(self, job, lender):
        site = self.site
        if not site.loans or job.partition != "side":
            return False
        # Members of the GPUs' pools are in every partition, so only those of the partition one are sure to preempt.
        by_tier = site.preemption in ("CANCEL", "REQUEUE") and site.preempt_by == "partition_prio"
        return job.minutes <= LOAN_MINUTES or (by_tier and lender == "special" and site.tier_of("one") > 1)

    def loans_of(self, request, job):
        """By pool and node, the CPUs that it holds and that are another's."""
        pool = request.pool_in(job.partition)
        for name, holding in job.holdings.items():
            own = self.gpu_cpus(name, [number for _, number in holding.gpus])
            taken = {"gpus": holding.cpus & self.gpu_cpus(name) - own,
                     **{other: holding.cpus & self.cpus[other, name] for other in self.pools_on(name) if other != pool}}
            yield from ((lender, name, cpus) for lender, cpus in taken.items() if cpus)

    def broken(self, jobs):
        site, rest = self.site, Counter()
        yield from super().broken([(request, job) for request, job in jobs if request.pool_in(job.partition)])
        for request, job in jobs:
            if request.pool_in(job.partition):
                continue
            borrows = self.may_borrow(job, "special")
            for lender, name, cpus in self.loans_of(request, job):
                if not self.may_borrow(job, lender) or (lender == "gpus" and request.gpus and not site.gpu_cores):
                    yield f"job {job.id} ({request}) holds CPUs {sorted(cpus)} of {name}, which are for {lender}"
            for name, holding in job.holdings.items():
                rest[name] += 0 if borrows else max(0, holding.megabytes - SHARE_MEGABYTES * len(holding.gpus))
        for name, held in rest.items():
            kept = SHARE_MEGABYTES * len(site.nodes[name].gpus) + POOL_MEGABYTES * len(self.pools_on(name))
            if site.counts_memory and kept and held > site.nodes[name].megabytes - kept:
                yield f"jobs hold {held} MB of {name} beyond their GPUs' shares, and so some that is kept"


class ShareFlow(Flow):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.waiting, self.seen = {}, set()  # the jobs that waited at the last look; starts
        self.scripts = {}

    def submit(self, request, script):
        super().submit(request, script)
        self.scripts[max(self.requests, key=int)] = script

    def faults_of(self, request, job, running):
        """Jobs within their shares rightly run beside an exclusive one."""
        found = super().faults_of(request, job, running) - {"a node that one of its jobs should have alone"}
        own = {name: int(amount) for name, _, amount in (extra.partition("=") for extra in request.extras)
               if name.endswith("-per-gpu")}
        # What the job asks for each GPU takes the place of the site's default, and of its tasks' CPUs.
        gpus = judge.wanted_gpus(request, job)
        if "--cpus-per-gpu" in own:
            found -= {"too few CPUs for its GPUs", *judge.ODD_CPUS}
            if job.cpus < own["--cpus-per-gpu"] * gpus and not judge.may_starve_gpus(self.site, request, job):
                found.add("too few CPUs for its GPUs")
        if "--mem-per-gpu" in own:
            found.discard("too little memory")
            memory = sum(holding.megabytes for holding in job.holdings.values())
            if self.site.counts_memory and memory < own["--mem-per-gpu"] * gpus:
                found.add("too little memory")
        return found

    def look(self):
        found = super().look()
        waiting = {job.id: self.requests[job.id] for job in found
                   if job.state == "PENDING" and job.priority > 0 and not job.restarts}
        for job in (job for job in found if job.holdings and (job.id, job.restarts) not in self.seen):
            self.seen.add((job.id, job.restarts))
            request = self.requests[job.id]
            self.report.count("jobs with GPUs started" * bool(request.gpus))
            for lender, name, _ in self.promises.loans_of(request, job):
                self.report.count("loans")
                for id in waiting.keys() & self.waiting.keys():
                    if self.could_use(waiting[id], lender, name):
                        self.report.fault(f"job {job.id} ({request}) got a loan on {name} while job {id} waited")
        self.waiting = waiting
        return found

    def could_use(self, request, lender, name):
        site, node = self.site, self.site.nodes[name]
        if request.feature not in node.feature or request.named or "side" in request.partition:
            return False
        if lender == "gpus":
            return (request.gpus and not request.pool_in(request.partition) and not site.gpu_cores
                    and sum(request.gpu_type in ("", kind) for kind in node.gpus) >= request.gpus)
        return request.pool_in(request.partition) == lender

    def borrow(self):
        """On the idle site, a job for one core more than a node has beside its pools."""
        site, promises = self.site, self.promises
        for name in site.side_nodes:
            node = site.nodes[name]
            if node.gpus and not (site.reservation and name in site.reserved_nodes):
                kept = promises.gpu_cpus(name) | promises.pool_cpus(name) | promises.special[name]
                if site.special_cores == "CoreSpecCount" and name in site.special_nodes:
                    continue  # Slurm may not list those cores
                request = Request("side", 1, 1, task_cpus=node.cpus - len(kept) + node.threads, named=[name],
                                  account="free" * site.has_database, extras=["--time=5"])
                self.submit(request, "exec sleep 8")
                wait_for(lambda: all(job.holdings for job in self.look()), "a loan")

    def probe_idle_gpus(self):
        """With the queue gone, a job for any idle GPU and its share starts at once, unless that is lent."""
        site, cluster, promises = self.site, self.cluster, self.promises
        cluster.cancel([job.id for job in self.look() if not job.holdings or "infinity" not in self.scripts[job.id]])
        time.sleep(0.5)
        cluster.settle(list(self.requests))
        found = [job for job in self.look() if job.holdings]
        for name, node in site.nodes.items():
            here = [job for job in found if name in job.holdings]
            idle = set(range(len(node.gpus))) - {gpu[1] for job in here for gpu in job.holdings[name].gpus}
            request = idle and promises.probe(name, node.gpus[min(idle)])
            if (not idle or any(promises.may_borrow(job, "gpus") for job in here)
                    or (site.reservation and name in site.reserved_nodes)):
                continue
            self.report.count("idle GPUs tried")
            try:
                id = cluster.allocate(request.options())
                cluster.cancel([id])
                cluster.settle([id])
            except Refusal as refusal:
                self.report.fault(f"GPU {min(idle)} of {name} is stranded beside {listed(here)}: {refusal}")
