# SPDX-License-Identifier: GPL-2.0-or-later
"""The clusters that the benchmarks run on."""

import itertools
import math
import random
import re
import string
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

TREES = {1024: (4, 4, 4, 16), 2000: (5, 5, 4, 20), 5000: (5, 5, 10, 20), 10240: (8, 8, 8, 20), 40960: (16, 16, 8, 20)}
GPUS = 4


def hostlist(nodes):
    runs = (list(run) for _, run in itertools.groupby(enumerate(sorted(nodes)), lambda pair: pair[1] - pair[0]))
    return "n[" + ",".join(f"{run[0][1]}-{run[-1][1]}" for run in runs) + "]"


def numbers(text):
    parts = (part.partition("-") for part in text.strip("n[]\n").split(","))
    return [node for low, _, high in parts for node in range(int(low), int(high or low) + 1)]


@dataclass
class Layout:
    cores: list  # by node
    paths: list  # by node: its switch on each level, from the leaf up
    gpu_nodes: set
    settings: dict = field(default_factory=dict)  # by node: more for its line in slurm.conf

    def leaves(self):
        found = defaultdict(list)
        for node, path in enumerate(self.paths):
            found[path[0]].append(node)
        return found

    def level_of(self, nodes):
        return next(at + 1 for at in range(len(self.paths[0])) if len({self.paths[n][at] for n in nodes}) == 1)

    def topology(self):
        lines = [f"SwitchName={leaf} Nodes={hostlist(nodes)}" for leaf, nodes in self.leaves().items()]
        children = defaultdict(dict)
        for path in self.paths:
            for child, parent in zip(path, path[1:]):
                children[parent][child] = None
        return lines + [f"SwitchName={name} Switches={','.join(below)}" for name, below in children.items()]

    def node_lines(self):
        """One line for each kind of node, as sites write them."""
        kinds = defaultdict(list)
        for node, cores in enumerate(self.cores):
            kinds[cores, node in self.gpu_nodes, self.settings.get(node, "")].append(node)
        return [f"NodeName={hostlist(nodes)} NodeAddr={','.join(['127.0.0.1'] * len(nodes))} CoresPerSocket={cores} "
                f"RealMemory={2000 * cores} {more}" + (f" Gres=gpu:{GPUS}" if gpus else "")
                for (cores, gpus, more), nodes in kinds.items()]


def tree(fanouts, sizes=(8, 12, 16, 24), gpus=True):
    """Fan-outs run from the top down. Node sizes are drawn at random, and every fourth leaf has GPUs."""
    spans = [math.prod(fanouts[at:]) for at in reversed(range(len(fanouts)))]
    nodes = range(spans[-1])
    return Layout(random.Random(1).choices(sizes, k=len(nodes)),
                  [[f"s{level}x{node // span}" for level, span in enumerate(spans, 1)] for node in nodes],
                  {node for node in nodes if gpus and node // spans[0] % 4 == 0})


def mapped(file: Path):
    """Lines of NODE n RACK r CELL c ROW w PARTITION p SWITCH s. Partition 1 has GPUs and 32 cores, others 112."""
    rows = [dict(zip(words[::2], words[1::2])) for words in map(str.split, file.read_text().splitlines()) if words]
    rows.sort(key=lambda row: int(row["NODE"]))
    return Layout([32 if row["PARTITION"] == "1" else 112 for row in rows],
                  [[f"leaf{row['SWITCH']}", f"cell{row['CELL']}", "top"] for row in rows],
                  {node for node, row in enumerate(rows) if row["PARTITION"] == "1"})


def of_topology(file: Path):
    """A topology.conf of three levels whose nodes are numbered from 0 after one prefix."""
    switches = re.findall(r"^SwitchName=(\S+) (Nodes|Switches)=(\S+)", file.read_text(), re.MULTILINE)
    parents = {child: name for name, kind, below in switches if kind == "Switches" for child in below.split(",")}
    paths = {node: [name, parents[name], parents[parents[name]]] for name, kind, below in switches if kind == "Nodes"
             for node in numbers(below.lstrip(string.ascii_letters))}
    return Layout([8] * len(paths), [paths[node] for node in range(len(paths))], set())
