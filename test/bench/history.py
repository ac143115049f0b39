# SPDX-License-Identifier: GPL-2.0-or-later
"""`espalier report` and `espalier replay` on long histories."""

import heapq
import math
import random
import tempfile
import time
from pathlib import Path

import layouts
from offline import cost

CORES = 64
SIZES = [1] * 8 + [2, 2, 2, 3, 4, 4, 4, 6, 8, 8, 12, 16, 16, 24, 32, 64]


def jobs(nodes, load):
    """Yields the arrival, nodes, CPUs on each, seconds and limit. Half of those on one node share it."""
    rng = random.Random(1)
    clock = 1_700_000_000
    while True:
        size = rng.choice(SIZES) if rng.random() < 0.998 else rng.choice([128, 256, 512])
        cpus = CORES if size > 1 or rng.random() < 0.5 else rng.choice([1, 8, 32])
        seconds = round(math.exp(rng.uniform(math.log(60), math.log(24 * 3600))))
        yield int(clock), size, cpus, seconds, math.ceil(seconds * rng.uniform(1, 3) / 900) * 15
        clock += rng.expovariate(load * nodes / (9.4 * 11_870))  # the mean size and length


def write_history(file, nodes, count, load):
    """As sacct prints it, of a scheduler that takes the first free nodes for each job in turn."""
    def when(seconds):
        return time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(seconds))

    free, ends, now = list(range(nodes)), [], 0
    print("JobID|User|Partition|State|Submit|Start|End|TimelimitRaw|AllocCPUS|NodeList", file=file)
    for id, (arrival, size, cpus, seconds, minutes) in zip(range(1, count + 1), jobs(nodes, load)):
        now = max(now, arrival)
        while ends and (ends[0][0] <= now or len(free) < size):
            end, held = heapq.heappop(ends)
            now = max(now, end)
            for node in held:
                heapq.heappush(free, node)
        held = [heapq.heappop(free) for _ in range(size)]
        heapq.heappush(ends, (now + seconds, held))
        print(f"{id}|u{id % 97}|all|COMPLETED|{when(arrival)}|{when(now)}|{when(now + seconds)}|{minutes}|"
              f"{cpus * size}|{layouts.hostlist(held)}", file=file)


def measure(count, load):
    layout = layouts.tree(layouts.TREES[5000])
    print(f"| command, at a load of {load:.0%} | jobs | s | MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        topology, history = Path(folder, "topology.conf"), Path(folder, "history")
        topology.write_text("\n".join(layout.topology()) + "\n")
        for length in count // 10, count:
            with history.open("w") as file:
                write_history(file, len(layout.cores), length, load)
            for words in ["report"], ["replay"], ["replay", "--span", "best@60"]:
                seconds, megabytes = cost(*words, "--from", history, "--topology", topology, "--cores", str(CORES))
                print(f"| `{' '.join(words)}` | {length:,} | {seconds:.1f} | {megabytes:.0f} |")
