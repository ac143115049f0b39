# SPDX-License-Identifier: GPL-2.0-or-later
"""A drawn site's nodes, and its files.

Jobs run in the partitions low, high, side and whole. The pools' members come by the partition one, or by request.
"""

import json
from dataclasses import dataclass

NODES = 8
POOL_MEGABYTES = 700
GPU_MEGABYTES = 1500
GPU_CPUS = 2


@dataclass
class Node:
    name: str
    path: tuple  # its leaf and its pod
    cores: int
    threads: int
    gpus: list  # the type of each; "" is none
    feature: str

    @property
    def cpus(self):
        return self.cores * self.threads

    @property
    def megabytes(self):
        return self.cores * 2000


def listed(values):
    return ",".join(map(str, values))


class Site:
    """Has each of the drawn settings as an attribute."""

    def __init__(self, settings, draw, release):
        vars(self).update(settings, release=release)
        names = [f"n{number}" for number in range(NODES)]
        if self.shuffled:
            draw.shuffle(names)
        leaves = draw.choice([(0, 0, 1, 1, 2, 2, 3, 3), (0, 0, 0, 1, 1, 2, 2, 2), (0, 0, 0, 0, 1, 2, 2, 3)])
        with_gpus = draw.sample(names, 5) if self.gpus else []
        self.nodes = {name: self.draw_node(draw, name, leaf, name in with_gpus) for name, leaf in zip(names, leaves)}
        self.side_nodes = sorted(draw.sample(names, 5))
        self.reserved_nodes = sorted(draw.sample(names, 2))
        self.special_nodes = draw.sample(names, 4) if self.special_cores else []
        if self.reservation == "cores" and release >= (23, 11):
            del self.reserved_nodes[1:]  # it takes no count for each node
            if self.restricted_cores and self.select == "CR_Socket_Memory":
                self.reserved_nodes = [min(set(names) - set(with_gpus))]  # the others have no whole socket to give
        half = sorted(draw.sample(names, NODES // 2))
        self.pool_nodes = {None: {}, "everywhere": {"special": sorted(names)}, "half": {"special": half},
                           "two": {"debug": half[:2], "special": half[1:]}}[self.pools]
        self.has_database = bool(self.limits or self.preempt_by == "qos")
        self.counts_memory = self.select.endswith("_Memory")
        self.side_limits, self.more_settings, self.gpu_pools, self.lending = "", [], [], {}

    def draw_node(self, draw, name, leaf, has_gpus):
        kinds = [[""] * 4] if self.gpus == "plain" else [["a100"] * 4, ["a100", "a100", "v100", "v100"]]
        return Node(name, (f"leaf{leaf}", f"pod{leaf // 2}"), draw.choice([8, 12] if has_gpus else [6, 8, 12]),
                    draw.choice([1, 2]) if self.threads == "mixed" else self.threads,
                    draw.choice(kinds) if has_gpus else [], draw.choice(["a", "b", "a,b"]))

    def level_of(self, names):
        return next((at + 1 for at in range(2) if len({self.nodes[name].path[at] for name in names}) == 1), 3)

    def tier_of(self, partition):
        return {"high": 2, "one": 1 if self.pools == "half" else 3}.get(partition, 1)

    def has_pool(self, name):
        return any(name in nodes for nodes in self.pool_nodes.values())

    def node_line(self, node, withheld):
        """withheld: the CPUs and the megabytes that no job is to have, in place of the drawn ones."""
        line = (f"NodeName={node.name} Sockets={self.sockets} CoresPerSocket={node.cores // self.sockets} "
                f"ThreadsPerCore={node.threads} RealMemory={node.megabytes} Features={node.feature}")
        if node.gpus:
            line += " Gres=" + listed(f"gpu:{kind}:{node.gpus.count(kind)}".replace("::", ":")
                                      for kind in dict.fromkeys(node.gpus))
            line += " RestrictedCoresPerGPU=1" * self.restricted_cores
        if withheld:
            cpus, megabytes = withheld
            return f"{line} CpuSpecList={listed(sorted(cpus))}" + f" MemSpecLimit={megabytes}" * self.counts_memory
        if node.name not in self.special_nodes:
            return line
        return line + (" CoreSpecCount=1" if self.special_cores == "CoreSpecCount"
                       else f" CpuSpecList={listed(range(node.threads))}")

    def partition_lines(self):
        shared = f"DefaultTime=600 OverSubscribe={self.oversubscribe}"
        own = f" SelectTypeParameters={self.partition_select}" * bool(self.partition_select)
        lines = [f"PartitionName=low Nodes=ALL Default=YES {shared} PriorityJobFactor=2",
                 f"PartitionName=high Nodes=ALL {shared} PriorityJobFactor=4 PriorityTier=2",
                 f"PartitionName=side Nodes={listed(self.side_nodes)} DefaultTime=600 PriorityJobFactor=3{own} "
                 + self.side_limits,
                 "PartitionName=whole Nodes=ALL DefaultTime=600 PriorityJobFactor=1"]
        if self.pools:
            lines.append(f"PartitionName=one Nodes={listed(self.pool_nodes['special'])} DefaultTime=600 "
                         f"PriorityJobFactor=5 PriorityTier={self.tier_of('one')}")
        return lines

    def settings_lines(self, backfill):
        scheduling = ["sched_interval=1", "batch_sched_delay=0", "sched_min_interval=0",
                      f"bf_interval={1 if backfill else -1}", *["bf_min_prio_reserve=2"] * bool(self.pools)]
        lines = [f"SchedulerParameters={listed(scheduling)}", "SelectType=select/cons_tres", "GresTypes=gpu",
                 f"SelectTypeParameters={self.select}", "TopologyPlugin=topology/tree", "DefMemPerCPU=300",
                 f"PriorityType=priority/{self.priority}", *self.more_settings]
        if self.priority == "multifactor":
            lines += ["PriorityWeightPartition=10000", *["PriorityWeightQOS=1000"] * self.has_database]
        if self.gpu_defaults:
            lines.append(f"{self.gpu_defaults}={GPU_CPUS if self.gpu_defaults == 'DefCpuPerGPU' else GPU_MEGABYTES}")
        if self.preemption:
            lines += [f"PreemptType=preempt/{self.preempt_by}", "SchedulerTimeSlice=60000",
                      f"PreemptMode={self.preemption}" + ",GANG" * (self.preemption == "SUSPEND")]
        if self.routing:
            lines.append("TopologyParam=RouteTree" if self.release >= (23, 11) else "RoutePlugin=route/topology")
        return lines

    def topology_lines(self):
        leaves, pods = {}, {}
        for node in self.nodes.values():
            leaves.setdefault(node.path[0], []).append(node.name)
            pods.setdefault(node.path[1], {})[node.path[0]] = None
        return [*(f"SwitchName={leaf} Nodes={listed(names)}" for leaf, names in leaves.items()),
                *(f"SwitchName={pod} Switches={listed(below)}" for pod, below in pods.items()),
                f"SwitchName=top Switches={listed(pods)}"]

    def gres_lines(self, folder):
        for node in self.nodes.values():
            for index, kind in enumerate(node.gpus):
                size = node.cores // self.sockets
                first = index * self.sockets // len(node.gpus) * size
                yield (f"NodeName={node.name} Name=gpu File={folder}/gpu{index}" + f" Type={kind}" * bool(kind)
                       + f" Cores={first}-{first + size - 1}" * (self.gpus == "typed+cores"))

    def policy(self):
        selectors = {"special": {"partitions": ["one"]}, "debug": {"on_request": True}}
        memory = {"memory": POOL_MEGABYTES} if self.counts_memory else {}
        pools = [{"name": name, "cores": 1, "nodes": listed(nodes), **memory, **selectors[name]}
                 for name, nodes in self.pool_nodes.items()]
        pools = [{**pool, **self.lending} for pool in pools + self.gpu_pools]
        rules = [{"partitions": ["whole"], "when": self.rule}] if self.rule else []
        sections = {key: value for key, value in (("pools", pools), ("exclusive", rules)) if value}
        return json.dumps(sections) if sections else ""

    def reservation_terms(self):
        cores = f"CoreCnt={listed([1 if self.gpu_pools else 3] * len(self.reserved_nodes))}"
        return [f"Nodes={listed(self.reserved_nodes)}", *[cores] * (self.reservation == "cores")]
