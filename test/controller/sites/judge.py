# SPDX-License-Identifier: GPL-2.0-or-later
"""What is wrong with a job that has started: beside its request, its neighbours, and the same job under stock Slurm."""

import re
from collections import Counter

from configuration import GPU_CPUS, GPU_MEGABYTES
from jobs import is_ruled

STARTED, WAITS, REFUSED = "started", "waited", "failed at submission"
# Slurm tests these first, so this does not tell whether the job could ever run.
BARRED = "met a limit or a reservation"


def verdict_of(said):
    """By what salloc --immediate says of a job that it could not start."""
    said = said.rpartition("salloc: error:")[2]
    if re.search("accounting/QOS policy|Required node not available", said):
        return BARRED
    return WAITS if re.search("busy|not available now|reservation|Immediate", said) else REFUSED


def wanted_gpus(request, job):
    return request.gpus * {"node": len(job.holdings), "job": 1, "task": request.tasks}[request.gpus_for]


def may_starve_gpus(site, request, job):
    """Stock 22.05 may give a node's one task a single CPU, and deals out a total of GPUs after the CPUs."""
    return site.release < (23, 2) and (
        request.gpus_for == "task" or (request.gpus_for == "job" and len(job.holdings) > 1))


def unmet(site, request, job):
    """What the job asked for and did not get."""
    nodes, held = set(job.holdings), list(job.holdings.values())
    tasks = [len(holding.cpus) // (request.task_cpus or 1) for holding in held]
    gpus = [sum(request.gpu_type in ("", kind) for kind, _ in holding.gpus) for holding in held]
    gpu_count = wanted_gpus(request, job)
    memory = sum(holding.megabytes for holding in held)
    cpus = max(request.tasks, request.node_tasks * len(nodes), 1) * (request.task_cpus or 1)
    selects = site.partition_select if job.partition == "side" and site.partition_select else site.select
    by_default = request.megabytes is None and not request.cpu_megabytes
    faults = {
        "a number of nodes that it did not ask for":
            not request.least_nodes <= len(nodes) <= (request.most_nodes or len(nodes)),
        "too few CPUs": job.cpus < cpus,
        "no room for all its tasks": sum(tasks) < request.tasks or min(tasks) < request.node_tasks,
        "too few GPUs": sum(gpus) < gpu_count or (request.gpus_for == "node" and min(gpus) < request.gpus),
        "too few CPUs for its GPUs":
            site.gpu_defaults == "DefCpuPerGPU" and not request.task_cpus and job.cpus < GPU_CPUS * gpu_count,
        "too little memory": selects.endswith("_Memory") and (
            min(holding.megabytes for holding in held) < (request.megabytes or 0)
            or memory < request.cpu_megabytes * cpus
            or (by_default and site.gpu_defaults == "DefMemPerGPU" and memory < GPU_MEGABYTES * gpu_count)),
        "not the nodes that it named": not nodes.issuperset(request.named) or nodes & set(request.excluded.split(",")),
        "a node without its feature": any(request.feature not in site.nodes[node].feature for node in nodes),
        "a node on the wrong side of the reservation": (
            not nodes.issubset(site.reserved_nodes) if request.reserved
            else site.reservation == "nodes" and not nodes.isdisjoint(site.reserved_nodes)),
    }
    return {fault for fault, found in faults.items() if found}


def are_sliced(site, request, names):
    leaves = Counter(site.nodes[name].path[0] for name in names)
    return not request.slice or not any(count % request.slice for count in leaves.values())


def breaks_slices(site, request, job):
    return not are_sliced(site, request, job.holdings)


def is_exclusive(site, request, job):
    return (request.exclusive or is_ruled(site, job.partition, len(job.holdings))
            or (site.oversubscribe == "EXCLUSIVE" and job.partition in ("low", "high")))


def outranks(site, request, job, other_request, other):
    if site.preempt_by == "qos":
        return request.qos == "urgent" != other_request.qos
    return bool(site.preemption) and site.tier_of(job.partition) > site.tier_of(other.partition)


def shared_parts(job, other):
    """Which of a node, a CPU and a GPU they have in common."""
    both = [(job.holdings[node], other.holdings[node]) for node in job.holdings if node in other.holdings]
    return {part for ours, theirs in both
            for part, common in (("node", True), ("CPU", ours.cpus & theirs.cpus), ("GPU", ours.gpus & theirs.gpus))
            if common}


def intrusions(site, request, job, neighbours):
    """What it shares with jobs on its own side of the pools. Some sites allow that, which is for stock Slurm to say."""
    found = set()
    for other_request, other in neighbours:
        if request.pool_in(job.partition) == other_request.pool_in(other.partition):
            parts = shared_parts(job, other)
            agreed = all("--oversubscribe" in each.extras for each in (request, other_request))
            in_rows = job.partition == other.partition in ("low", "high") and (
                site.oversubscribe == "FORCE:2" or (site.oversubscribe == "YES" and agreed))
            found |= {f"another job's {part}" for part in parts - {"node", "CPU" * in_rows}}
            if parts and (is_exclusive(site, request, job) or is_exclusive(site, other_request, other)):
                found.add("a node that one of its jobs should have alone")
    return found


def takes_all_of_something(site, request, job):
    return is_exclusive(site, request, job) or request.megabytes == 0


def differences(site, request, stock, ours):
    """Between what the two got on the same nodes. Tasks may be spread over several in more than one way."""
    # A job that was moved out of a partition with OverSubscribe=EXCLUSIVE may stay exclusive.
    exclusive, found = is_exclusive(site, request, ours) or stock.oversubscribe == "NO", set()
    beside_pool = exclusive and any(map(site.has_pool, ours.holdings))
    for node, holding in ours.holdings.items():
        expected, settled = stock.holdings[node], exclusive or len(ours.holdings) == 1
        # With a pool on any of its nodes, an exclusive job has the GPUs that it asked for, and their memory.
        fewer_gpus = beside_pool and holding.gpus < expected.gpus
        if settled and len(holding.cpus) != len(expected.cpus):
            found.add("another number of CPUs")
        if settled and not fewer_gpus and kinds_of(holding) != kinds_of(expected):
            found.add("other GPUs")
        by_gpus = fewer_gpus and site.gpu_defaults == "DefMemPerGPU" and request.megabytes is None
        if (settled or request.megabytes == 0) and not by_gpus and holding.megabytes != expected.megabytes:
            found.add("other memory")
    # There it is also open to the pool's members, and so may show as shared.
    if ours.oversubscribe != stock.oversubscribe and not beside_pool:
        found.add(f"OverSubscribe={ours.oversubscribe}, not {stock.oversubscribe}")
    return found


def kinds_of(holding):
    return sorted(kind for kind, _ in holding.gpus)


ODD_CPUS = {"too few CPUs", "no room for all its tasks"}


def counts_whole_tasks(site, job):
    """Stock Slurm adds up CPUs that are too few for a task. Beside a pool or under a rule, Espalier does not."""
    nodes = site.side_nodes if job.partition == "side" else site.nodes
    return is_ruled(site, job.partition, len(job.holdings)) or any(map(site.has_pool, nodes))


def is_rightly_withheld(site, request, stock_job):
    is_short = bool(ODD_CPUS & unmet(site, request, stock_job))
    return breaks_slices(site, request, stock_job) or (
        is_short and (counts_whole_tasks(site, stock_job) or bool(request.slice)))


def may_join_others(site, request, job):
    """Where a partition has several rows of cores, stock Slurm may lay even an --exclusive job over others."""
    in_rows = site.oversubscribe == "FORCE:2" or (site.oversubscribe == "YES" and site.preemption == "SUSPEND")
    return request.exclusive and in_rows and job.partition in ("low", "high")


def worse_place(site, request, stock, ours):
    """Both are attempts that ended in a start."""
    if breaks_slices(site, request, stock.job):
        return ours.victims and not stock.victims and "," not in request.partition and "a needless preemption"
    if unmet(site, request, stock.job):
        return None  # stock Slurm can give a job with -c and --mem too few CPUs, and so needs fewer nodes
    # Slurm preempts in a partition before it tries the next, and Espalier can find room where stock Slurm does not.
    order = sorted(request.partition.split(","), key=lambda name: -site.tier_of(name))
    earlier = {ours.job.partition, stock.job.partition} <= set(order) and \
        order.index(ours.job.partition) < order.index(stock.job.partition)
    if ours.victims and not stock.victims and not earlier:
        return "a needless preemption"
    # Sparing a job, an earlier partition and more of a range of nodes all come before the level.
    if (stock.victims and not ours.victims) or ours.job.partition != stock.job.partition:
        return None
    if request.least_nodes and len(ours.job.holdings) != len(stock.job.holdings):
        return len(ours.job.holdings) < len(stock.job.holdings) and not request.tasks and "fewer nodes"
    return site.level_of(ours.job.holdings) > site.level_of(stock.job.holdings) and "a higher level"
