# SPDX-License-Identifier: GPL-2.0-or-later
"""What shares for GPUs and loans do to a workload, and what they cost each allocation."""

import contextlib
import dataclasses
import random
import statistics
from concurrent.futures import ThreadPoolExecutor

import allocation
import layouts
from controller import Controller
from layouts import GPUS, hostlist
from workload import SETTINGS, Job, Run

CORES, SHARE_CORES, SHARE_MEGABYTES = 16, 2, 4000
WARM_UP = 10
SHARES = f"pools: [{{name: feed, cores_per_gpu: {SHARE_CORES}, memory_per_gpu: {SHARE_MEGABYTES}}}]"


def gpu_jobs():
    draw = random.Random(6)
    while True:
        gpus = draw.choice([1, 1, 1, 1, 2, 4])
        cpus = gpus * draw.choice([1, 2, 2, 2, 3])
        yield Job("gpu", ("-pgpu", f"--gres=gpu:{gpus}"), cpus, gpus * draw.choice([2000, 4000, 4000]), gpus,
                  draw.randint(3, 12))


def cpu_jobs(partition, sizes):
    draw = random.Random(7)
    while True:
        cpus = draw.choice(sizes)
        yield Job("cpu", (f"-p{partition}",), cpus, cpus * draw.choice([1000, 1000, 2000, 3000]), 0,
                  draw.randint(3, 12))


def stranded(run, layout):
    """The idle GPUs for which their node has no share's worth of cores or memory, while a job waits for one."""
    count = 0
    for node in layout.gpu_nodes:
        fed = min((CORES - run.used("cpus", node)) // SHARE_CORES,
                  (2000 * CORES - run.used("megabytes", node)) // SHARE_MEGABYTES)
        count += max(0, GPUS - run.used("gpus", node) - fed)
    return count if any(job.gpus for job, _ in run.waiting.values()) else 0


def mix(name, minutes):
    """Eight nodes with GPUs and four without. The demand for GPUs comes and goes; that for cores never ends."""
    gpu_nodes, others = range(8), range(8, 12)
    own = dict.fromkeys(gpu_nodes, f"RestrictedCoresPerGPU={SHARE_CORES}") if name == "RestrictedCoresPerGPU" else {}
    layout = dataclasses.replace(layouts.tree((3, 4), (CORES,)), gpu_nodes=set(gpu_nodes), settings=own)
    limit = f" MaxCPUsPerNode={CORES - GPUS * SHARE_CORES}" * (name == "MaxCPUsPerNode")
    partitions = [f"PartitionName=gpu Nodes={hostlist(gpu_nodes)} PriorityTier=3",
                  f"PartitionName=cpu Nodes={hostlist(others)} PriorityTier=2",
                  f"PartitionName=spare Nodes={hostlist(gpu_nodes)}{limit}"]
    with Controller(layout, name == "Espalier", SHARES, SETTINGS, partitions, registered=True) as slurm:
        run, samples = Run(slurm, {"gpu": gpu_jobs(), "cpu": cpu_jobs("cpu,spare", (1, 2, 4, 4, 6, 8))}), []
        for minute in range(minutes):
            run.step({"gpu": 8 if minute % 40 < 30 else 0, "cpu": 16})
            samples.append((stranded(run, layout), run.used("gpus"), run.used("cpus")))
    lost, gpus, cpus = map(statistics.mean, zip(*samples[WARM_UP:]))
    all_gpus = GPUS * len(gpu_nodes)
    return f"| {name} | {lost / all_gpus:.1%} | {gpus / all_gpus:.1%} | {cpus / sum(layout.cores):.1%} |"


def seven_and_one(name, minutes):
    """Eight nodes of 8 cores, always asked for more. A member comes every tenth minute, for two."""
    pool = "pools: [{name: special, cores: 1, memory: 2000, partitions: [one]%s}]"
    policy = {"no pool": "", "a pool": pool % "", "with loans": pool % ", lend: {partitions: [two], max_time: 12}"}
    layout = layouts.tree((2, 4), (8,), gpus=False)
    partitions = ["PartitionName=one Nodes=ALL PriorityTier=2", "PartitionName=two Nodes=ALL"]
    with Controller(layout, True, policy[name], SETTINGS, partitions) as slurm:
        run, samples = Run(slurm, {"cpu": cpu_jobs("two", (1, 1, 2, 2, 4))}), []
        for minute in range(minutes):
            run.step({"cpu": 16}, [Job("member", ("-pone",), 1, 1000, 0, 2)] * (minute % 10 == 9))
            samples.append(run.used("cpus"))
    longest = max(wait for kind, wait in run.waits if kind == "member")
    return f"| {name} | {statistics.mean(samples[WARM_UP:]) / sum(layout.cores):.1%} | {longest} |"


def measure_use(minutes, has_restricted_cores):
    names = ["stock", "MaxCPUsPerNode", *["RestrictedCoresPerGPU"] * has_restricted_cores, "Espalier"]
    with ThreadPoolExecutor(7) as threads:
        mixes = threads.map(lambda name: mix(name, minutes), names)
        loans = threads.map(lambda name: seven_and_one(name, minutes), ["no pool", "a pool", "with loans"])
        print("| | GPU time stranded | GPUs in use | cores in use |\n|---|---|---|---|", *mixes, sep="\n")
        print("\n| | cores in use | a member's longest wait, minutes |\n|---|---|---|", *loans, sep="\n")


def measure_cost(layout, count, seconds):
    """Each pool gets further cores, so that jobs without GPUs have the same room beside it."""
    def larger(more):
        return dataclasses.replace(layout, cores=[cores + more(node) for node, cores in enumerate(layout.cores)])
    loans = "pools: [{name: side, cores: 1, partitions: [side], lend: {max_time: 60}}]"
    sites = [(layout, ""), (larger(lambda node: GPUS * (node in layout.gpu_nodes)), "pools: [{name: feed, "
             "cores_per_gpu: 1}]"), (larger(lambda node: 1), loans)]
    with contextlib.ExitStack() as stack:
        slurms = [stack.enter_context(Controller(each, True, policy, partitions=["PartitionName=side Nodes=ALL"]))
                  for each, policy in sites]
        allocation.occupy(slurms, layout)
        kinds = allocation.kinds_for(layout) | {"a total of GPUs": lambda draw: f"-G{draw.randint(1, 64)}"}
        jobs = {kind: allocation.probe(slurms, lambda draw: options_of(draw) + " -t30", count, seconds)
                for kind, options_of in kinds.items()}
        logged = [slurm.milliseconds() for slurm in slurms]
    jobs["all"] = [sum(own, []) for own in zip(*jobs.values())]
    print("\n| jobs | no pool, median ms | with shares for GPUs | with a pool that lends |\n|---|---|---|---|")
    for kind, ids in jobs.items():
        plain, shares, lending = (statistics.median(log[job] for job in own) for log, own in zip(logged, ids))
        print(f"| {kind} | {plain:.1f} | {shares / plain - 1:+.0%} | {lending / plain - 1:+.0%} |")
