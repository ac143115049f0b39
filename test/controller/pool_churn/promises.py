# SPDX-License-Identifier: GPL-2.0-or-later
"""The site's pools, and what they promise. Nothing here asks Espalier who is a member of what."""

import time
from collections import Counter

import records

POOLS = {
    "debug": {"cores": 1, "memory": "700M", "on_request": True, "nodes": "n[1-4]"},
    "special": {"cores": 1, "memory": "1500M", "partitions": ["one"], "nodes": "n[1-8]"},
    "wide": {"cores": 2, "partitions": ["three"], "nodes": "n[3-8]"},
    "loose": {"cores": 1, "users": ["games"], "confine": False, "nodes": "n[5-8]"},
}
POLICY = {
    "pools": [{"name": name, **keys} for name, keys in POOLS.items()],
    "exclusive": [{"partitions": ["mpi"], "when": "multi-node"}],
}
CONFINED = {"debug": ["-p", "two", "--core-pool=debug"], "special": ["-p", "one"], "wide": ["-p", "three"]}


def side_of(job):
    """A job's name lists the kinds of option that it was submitted with."""
    if "debug" in job.name.split("+"):
        return "debug"
    by_partition = {"one": "special", "three": "wide"}
    return by_partition.get(job.partition, "loose" if job.user == "games" else "outside")


def pool_size(name, node_name, node):
    """Its CPUs and memory on that node."""
    pool = POOLS[name]
    if node_name not in records.names(pool["nodes"]):
        return 0, 0
    cpus = pool["cores"] * node.threads
    return cpus, int(pool["memory"][:-1]) if "memory" in pool else node.memory * cpus // node.cpus


def cpus_taken(options, hostlist):
    """What an exclusive job gets of these idle nodes."""
    id = records.submit(*options, "--exclusive", "-w", hostlist, f"-N{len(records.numbers(hostlist))}")
    deadline = time.monotonic() + 60
    while not (holdings := next(job for job in records.jobs() if job.id == id).holdings):
        assert time.monotonic() < deadline, f"did not start on an idle cluster: {options}"
        time.sleep(0.1)
    records.output("scancel", id)
    return {node: holding.cpus for node, holding in holdings.items()}


class Promises:
    """Which cores a pool has is Espalier's choice, so they are learnt first, and their number checked."""

    def __init__(self):
        self.cpus, self.memory = {}, {}  # that each side may use, by side and node
        taken = {name: cpus_taken(options, POOLS[name]["nodes"]) for name, options in CONFINED.items()}
        taken["outside"] = cpus_taken(["-p", "two"], "n[1-8]")
        for name, node in records.nodes().items():
            sizes = {pool: pool_size(pool, name, node) for pool in POOLS}
            sizes["outside"] = [whole - sum(parts) for whole, *parts in zip((node.cpus, node.memory), *sizes.values())]
            left = frozenset(range(node.cpus))
            for side, by_node in taken.items():
                cpus = self.cpus[side, name] = by_node.get(name, frozenset())
                assert len(cpus) == sizes[side][0] and cpus <= left, f"{side} has CPUs {sorted(cpus)} of {name}"
                self.memory[side, name] = sizes[side][1]
                left -= cpus
            self.cpus["loose", name] = self.cpus["outside", name] | left
            self.memory["loose", name] = sizes["outside"][1] + sizes["loose"][1]

    def check(self, jobs):
        """Returns the sides and nodes whose CPUs, and those whose memory, are all in use."""
        memory, cpus = Counter(), {}
        for job in jobs:
            side = side_of(job)
            for node, holding in job.holdings.items():
                beyond = holding.cpus - self.cpus[side, node]
                assert not beyond, f"job {job.id}, {side}, holds CPUs {sorted(beyond)} of {node}"
                cpus.setdefault((side, node), set()).update(holding.cpus)
                memory[side, node] += holding.memory
                if side == "outside":
                    memory["loose", node] += holding.memory
        for (side, node), held in memory.items():
            limit = self.memory[side, node]
            assert held <= limit, f"the jobs of {side} hold {held} MB of {node}, where they have {limit}"
        return ([key for key in cpus if cpus[key] == self.cpus[key]],
                [key for key in memory if memory[key] == self.memory[key]])
