#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""demo-job.py LOAD OPTION...: runs a job on the mini-cluster and draws where its ranks ran.

LOAD says how many cores other jobs hold meanwhile, as in "n1=4 n7=1".
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator


def output(*command: str) -> list[str]:
    return subprocess.check_output(command, text=True, timeout=120).splitlines()


def wait_until(what: str, holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        if time.monotonic() > deadline:
            sys.exit(f"demo: waited a minute for {what}; the host may be overloaded, so try again")
        time.sleep(0.2)


def read_switches() -> dict[str, list[str]]:
    """What hangs directly under each switch."""
    switches = {}
    for line in output("scontrol", "show", "topology"):
        fields = dict(field.split("=", 1) for field in line.split())
        below = fields.get("Switches") or fields["Nodes"]
        switches[fields["SwitchName"]] = output("scontrol", "show", "hostnames", below)
    return switches


def read_cores() -> dict[str, tuple[int, int]]:
    """Each node's busy and total cores."""
    rows = (line.split("/") for line in output("sinfo", "-h", "-N", "-o", "%N/%C"))
    return {row[0]: (int(row[1]), int(row[4])) for row in rows}


def run_job(options: list[str]) -> dict[str, int]:
    """The job's cores on each node, as its ranks report them."""
    ranks = output("srun", "--quiet", *options, "sh", "-c", "echo $(hostname) $SLURM_CPUS_ON_NODE")
    return {node: int(cores) for node, cores in map(str.split, ranks)}


class Drawing:
    def __init__(self, cores: dict[str, tuple[int, int]], taken: dict[str, int]):
        self.switches, self.cores, self.taken = read_switches(), cores, taken

    def nodes(self, name: str) -> set[str]:
        return {n for child in self.switches[name] for n in self.nodes(child)} \
            if name in self.switches else {name}

    def level(self, name: str) -> int:
        return 1 + max(map(self.level, self.switches[name])) if name in self.switches else 0

    def node(self, name: str) -> str:
        busy, total = self.cores[name]
        widest = max(size for _, size in self.cores.values())
        return f"{name} " + ("x" * busy + "#" * self.taken.get(name, 0)).ljust(total, ".").ljust(widest)

    def tree(self, switch: str) -> Iterator[str]:
        children = self.switches[switch]
        if self.level(switch) == 1:
            yield f"{switch}  " + "  ".join(map(self.node, children))
            return
        for child in children:
            first = f"{switch}-+-" if child == children[0] else " " * len(switch) + " +-"
            further = " " * len(switch) + ("   " if child == children[-1] else " | ")
            for number, line in enumerate(self.tree(child)):
                yield (further if number else first) + line

    def verdict(self) -> str:
        used = set(self.taken)
        top = min((s for s in self.switches if used <= self.nodes(s)), key=self.level)
        leaves = sum(self.level(s) == 1 and bool(used & self.nodes(s)) for s in self.switches)
        return (f"level {self.level(top)} ({top}), {leaves} {'leaf' if leaves == 1 else 'leaves'}, "
                f"{len(used)} {'node' if len(used) == 1 else 'nodes'}")

    def lines(self) -> list[str]:
        return [*self.tree(max(self.switches, key=self.level)), self.verdict()]


def main(load: str, *options: str) -> None:
    held = [entry.split("=") for entry in load.split()]
    for node, count in held:
        output("sbatch", "-w", node, "-n", count, "-o", "/dev/null", "--wrap", "exec sleep 600")
    wait_until("the other jobs to start", lambda: len(output("squeue", "-h", "-t", "R")) == len(held))
    cores = read_cores()
    print("\n".join(Drawing(cores, run_job(list(options))).lines()))
    output("scancel", "--quiet", "--me")
    wait_until("the jobs to end", lambda: not output("squeue", "-h"))


if __name__ == "__main__":
    main(*sys.argv[1:])
