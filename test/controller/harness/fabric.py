# SPDX-License-Identifier: GPL-2.0-or-later
"""fabric.py WHAT TOPOLOGY SEED: a random cluster on a given topology.conf.

nodes     slurm.conf lines for its nodes, of mixed sizes and some drained
load      salloc options for jobs that keep some of the nodes partly busy
requests  salloc options for jobs to try
levels    for each hostlist on standard input, the level of the lowest switch above it
"""

import functools
import random
import re
import sys


def expand(hostlist):
    names = []
    for stem, ranges in re.findall(r"([^,\[\]]+)(?:\[([^\]]*)\])?", hostlist):
        if not ranges:
            names.append(stem)
        for low, high in re.findall(r"(\d+)(?:-(\d+))?", ranges):
            names += [f"{stem}{n:0{len(low)}}" for n in range(int(low), int(high or low) + 1)]
    return names


class Cluster:
    def __init__(self, path, seed):
        self.random = random.Random(seed)
        self.leaves, self.uppers = {}, {}
        with open(path) as lines:
            for line in lines:
                keys = dict(re.findall(r"(\w+)=(\S+)", line.partition("#")[0]))
                if "Switches" in keys:
                    self.uppers[keys["SwitchName"]] = expand(keys["Switches"])
                elif "SwitchName" in keys:
                    self.leaves[keys["SwitchName"]] = expand(keys["Nodes"])
        self.cores, self.drained = {}, set()
        for nodes in self.leaves.values():
            share = self.random.uniform(0, 0.7)
            self.cores.update((node, self.random.choice([4, 8, 12])) for node in nodes)
            self.drained.update(node for node in nodes if self.random.random() < share)

    @functools.cache
    def level_and_nodes(self, switch):
        if switch in self.leaves:
            return 1, frozenset(self.leaves[switch])
        levels, nodes = zip(*map(self.level_and_nodes, self.uppers[switch]))
        return 1 + max(levels), frozenset().union(*nodes)

    def switches(self):
        return [self.level_and_nodes(name) for name in self.leaves | self.uppers]

    def nodes(self):
        for node, cores in self.cores.items():
            state = "DRAIN" if node in self.drained else "IDLE"
            yield f"NodeName={node} NodeAddr=127.0.0.1 CoresPerSocket={cores} RealMemory={cores}000 State={state}"

    def load(self):
        for leaf in self.random.sample(list(self.leaves.values()), min(4, len(self.leaves))):
            usable = [node for node in leaf if node not in self.drained]
            if busy := usable[: min(len(usable) // 2, 20)]:
                yield f"-w {','.join(busy)} -N{len(busy)} --ntasks-per-node={self.random.randint(1, 4)}"

    def requests(self):
        usable = [len(nodes - self.drained) for _, nodes in self.switches()]
        most = max(2, min(max(usable) * 2 // 3, 2 * max(usable[: len(self.leaves)])))
        for top in most // 3, most * 2 // 3, most:
            sizes = [self.random.randint(top // 2, top) or 1 for _ in range(5)]
            yield f"-N{sizes[0]} --exclusive"
            yield f"-n{sizes[1] * 7}"
            yield f"-N{sizes[2]} --ntasks-per-node=6"
            yield f"-n{sizes[3] * 2} -c3 --mem-per-cpu=1200"
            # Stock Slurm is very slow to find many nodes for a given number of tasks.
            yield f"-N{min(sizes[4], 12)} -n{min(sizes[4], 12) * 7}"

    def levels(self):
        for line in map(str.strip, sys.stdin):
            taken = set(expand(line))
            # A job that straddles fabrics has no switch above it, which is worse than any level.
            above = (level for level, nodes in self.switches() if taken <= nodes)
            yield line if line == "declined" else min(above, default=99)


what, topology, seed = sys.argv[1:]
for row in getattr(Cluster(topology, seed), what)():
    print(row)
