# SPDX-License-Identifier: GPL-2.0-or-later
"""Random requests that suit a site."""

import random
from dataclasses import dataclass, field, replace

from configuration import listed


@dataclass
class Request:
    """0 is for what the job does not say, except that of memory, None."""
    partition: str = "low"
    least_nodes: int = 0
    most_nodes: int = 0
    tasks: int = 0
    node_tasks: int = 0
    task_cpus: int = 0
    megabytes: int = None
    cpu_megabytes: int = 0
    gpus: int = 0
    gpu_type: str = ""
    gpus_for: str = "node"  # or job, or task
    exclusive: bool = False
    named: list = field(default_factory=list)
    excluded: str = ""
    feature: str = ""
    reserved: bool = False
    qos: str = ""
    account: str = ""
    debug: bool = False
    slice: int = 0
    balance: bool = False
    extras: list = field(default_factory=list)

    def options(self):
        gpus = f"{self.gpu_type}:{self.gpus}".lstrip(":")
        gpu_option = {"node": "--gres=gpu:", "job": "--gpus=", "task": "--gpus-per-task="}[self.gpus_for]
        options = [
            (True, f"-p{self.partition}"), (self.least_nodes, f"-N{self.least_nodes}-{self.most_nodes}"),
            (self.tasks, f"-n{self.tasks}"), (self.node_tasks, f"--ntasks-per-node={self.node_tasks}"),
            (self.task_cpus, f"-c{self.task_cpus}"), (self.megabytes is not None, f"--mem={self.megabytes}"),
            (self.cpu_megabytes, f"--mem-per-cpu={self.cpu_megabytes}"), (self.gpus, gpu_option + gpus),
            (self.exclusive, "--exclusive"), (self.named, f"-w{listed(self.named)}"),
            (self.excluded, f"-x{self.excluded}"), (self.feature, f"-C{self.feature}"),
            (self.reserved, "--reservation=held"), (self.qos, f"--qos={self.qos}"),
            (self.account, f"-A{self.account}"), (self.debug, "--core-pool=debug"),
            (self.slice, f"--slice={self.slice}"), (self.balance, "--balance")]
        return [option for wanted, option in options if wanted] + self.extras

    def __str__(self):
        return " ".join(self.options())

    def is_limited(self):
        return self.qos in ("onenode", "threenodes") or self.account in ("twonodes", "smalljobs")

    def pool_in(self, partition):
        return "debug" if self.debug else "special" if partition == "one" else None


def is_ruled(site, partition, nodes):
    """Whether the site's rule gives whole nodes to a job with so many."""
    return partition == "whole" and (site.rule == "always" or (site.rule == "multi-node" and nodes > 1))


def for_stock(site, request):
    """The same in stock Slurm's words, which has none for slices and balance."""
    request = replace(request, slice=0, balance=False)
    if is_ruled(site, request.partition, request.least_nodes):
        return replace(request, exclusive=True, megabytes=0)
    return replace(request, debug=False)


class Jobs:
    def __init__(self, site, draw):
        self.site, self.draw = site, draw
        self.shapes = random.Random(str(draw.getstate()))

    def shaped(self, request):
        """Some jobs for several nodes get slices of two, or balance."""
        roll = self.shapes.random()
        if request.most_nodes // 2 * 2 >= max(request.least_nodes, 2) and roll < 0.4:
            return replace(request, slice=2)
        return replace(request, balance=roll > 0.85)

    def chance(self, share):
        return self.draw.random() < share

    def size(self, small):
        between = self.draw.randint
        nodes = between(1, 2 if small else 4)
        exactly = {"least_nodes": nodes, "most_nodes": nodes}
        return self.draw.choice([
            {"tasks": between(1, 4 if small else 30)}, {"task_cpus": between(1, 3 if small else 8)}, exactly,
            {**exactly, "tasks": nodes + between(0, 3 if small else 14)},
            {**exactly, "node_tasks": between(1, 2 if small else 7)},
            {"least_nodes": nodes, "most_nodes": nodes + between(0, 2)},
            {"tasks": nodes, "task_cpus": between(2, 4)}])

    def pinned_size(self, partition, small):
        """Both controllers are likely to give it the same, so that it can stay as load."""
        nodes = 1 if small else self.draw.choice([1, 1, 1, 2])
        names = self.site.side_nodes if partition == "side" else sorted(self.site.nodes)
        return {"least_nodes": nodes, "most_nodes": nodes, "node_tasks": self.draw.randint(1, 2 if small else 5),
                "named": sorted(self.draw.sample(names, nodes))}

    def partition(self, pinned):
        site = self.site
        choices = ["low"] * 3 + ["side"] * (4 if site.partition_select else 2) + ["whole"] * 2 * bool(site.rule)
        if not pinned:
            choices += ["high"] * (4 if site.preemption and site.preempt_by == "partition_prio" else 1)
            choices += ["side,low", "low,high", "high,side"] * site.several_partitions
        return self.draw.choice(choices)

    def identity(self, pinned):
        site, pick = self.site, self.draw.choice
        if not site.has_database:
            return {}
        identity = {"account": "free", "qos": "normal"}
        if site.limits == "qos" and self.chance(0.5 if pinned else 0.3):
            identity["qos"] = pick(["onenode", "onenode", "threenodes"])
        elif site.limits == "association" and self.chance(0.5 if pinned else 0.3):
            identity["account"] = pick(["twonodes", "twonodes", "smalljobs"])
        elif site.preempt_by == "qos" and not pinned and self.chance(0.6):
            identity["qos"] = "urgent"
        return identity

    def add_gpus(self, request):
        site, pick = self.site, self.draw.choice
        if not site.gpus or not all(site.nodes[name].gpus for name in request.named) or self.chance(0.6):
            return
        request.gpu_type = "" if site.gpus == "plain" else pick(["", "", "a100", "v100"])
        request.gpus = pick([1, 1, 2, 2, 3, 4])
        if 0 < request.tasks <= 4 and self.chance(0.5):
            request.gpus_for, request.gpus = "task", 1
        elif self.chance(0.25):
            request.gpus_for, request.gpus = "job", request.least_nodes + self.draw.randint(1, 3)
        if site.gpus == "typed+cores" and self.chance(0.3):
            request.extras.append("--gres-flags=enforce-binding")

    def add_memory(self, request):
        # Where a partition and the cluster differ over memory, it should be what runs out.
        contested = self.site.counts_memory != (self.site.partition_select or self.site.select).endswith("_Memory")
        if self.chance(0.7 if contested else 0.3):
            request.megabytes = self.draw.choice([0, 2000, 5000, 7000, 9000, 11000, 11000, 15000])
        elif self.chance(0.15):
            request.cpu_megabytes = self.draw.choice([900, 2500])

    def outsider(self, pinned=False):
        site, partition, identity = self.site, self.partition(pinned), self.identity(pinned)
        limited = Request(**identity).is_limited()
        size = self.pinned_size(partition, limited) if pinned else self.size(limited or self.chance(0.3))
        request = Request(partition, **size, **identity, exclusive=self.chance(0.05 if limited else 0.15))
        if partition != "whole":
            self.add_memory(request)
        elif site.rule == "multi-node":
            # Stock Slurm has no words for a job that may go either way.
            request.least_nodes = request.most_nodes = max(request.least_nodes, 1)
        self.add_gpus(request)
        if not pinned:
            request.reserved = bool(site.reservation) and self.chance(0.15)
            request.feature = self.draw.choice(["a", "b"]) if self.chance(0.1) else ""
            request.excluded = self.draw.choice(sorted(site.nodes)) if self.chance(0.1) else ""
        shares = not request.exclusive and partition != "whole"
        extras = [(0.1, "--threads-per-core=1"), (0.05, "--nice=100"),
                  (0.6 * (site.oversubscribe == "YES" and shares), "--oversubscribe")]
        request.extras += [extra for share, extra in extras if self.chance(share)]
        return request

    def first_under_limit(self):
        """A job that takes the one node that its user may have."""
        return Request("side", 1, 1, named=[self.draw.choice(self.site.side_nodes)], qos="onenode", account="free")

    def sibling(self, request):
        """A job under the same limits, which is likely to fit on a node that already counts against them."""
        partition = "side" if self.site.oversubscribe == "EXCLUSIVE" else "low"
        return Request(partition, tasks=self.draw.randint(1, 2), qos=request.qos, account=request.account)

    def glutton(self, name):
        """A job for all that node's memory, in the partition that may have its own way of counting it."""
        others = listed(other for other in self.site.side_nodes if other != name)
        return Request("side", tasks=1, megabytes=self.site.nodes[name].megabytes, excluded=others,
                       account="free" * self.site.has_database)

    def rival(self, name):
        """A job that may preempt, for that node and most of its CPUs."""
        site, node = self.site, self.site.nodes[name]
        identity = {"account": "free", "qos": "urgent"} if site.has_database else {}
        return Request("high", 1, 1, tasks=(node.cores - self.draw.randint(1, 3)) * node.threads, named=[name],
                       **identity)

    def member(self):
        """One CPU on each node, and memory that fits the pool."""
        debug = "debug" in self.site.pool_nodes and self.chance(0.4)
        nodes = self.draw.choice([1, 1, 2])
        identity = {"account": "free", "qos": "normal"} if self.site.has_database else {}
        return Request("low" if debug else "one", nodes, nodes, megabytes=self.draw.choice([None, 400, 700]),
                       debug=debug, **identity)

    def queued(self):
        """Any job, also of the kinds that stock Slurm has nothing to compare with."""
        site, pick = self.site, self.draw.choice
        if site.pools and self.chance(0.35):
            request = self.member()
            request.exclusive = self.chance(0.2)
            request.partition = pick([request.partition] * 2 + ["one,low"])
            request.megabytes = pick([request.megabytes] * 3 + [0])
        else:
            request = self.outsider()
            request.partition = pick([request.partition] * 5 + ["whole,side"])
        request.extras += [f"--time={pick([5, 30, 600])}"]
        return self.shaped(request)

    def update(self, request):
        """The words for scontrol, and the request that they make of it."""
        pick = self.draw.choice
        changes = [("TimeLimit=30", {}), (f"Nice={pick([0, 50])}", {}), ("Features=a", {"feature": "a"})]
        if request.partition != "whole" and not request.debug:
            changes += [(f"Partition={name}", {"partition": name}) for name in ("low", "high", "side")]
        words, fields = pick(changes)
        return words, replace(request, **fields)
