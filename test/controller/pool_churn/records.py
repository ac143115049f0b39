# SPDX-License-Identifier: GPL-2.0-or-later
"""Slurm's commands, and its own records of nodes and jobs."""

import functools
import re
import subprocess
from typing import NamedTuple


class Holding(NamedTuple):
    cpus: frozenset
    memory: int


class Job(NamedTuple):
    id: str
    name: str
    user: str
    state: str
    partition: str
    holdings: dict  # by node; empty while it is pending


class Node(NamedTuple):
    cpus: int
    threads: int
    memory: int


def attempt(*command):
    """The output, or None if Slurm says no."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    return None if done.returncode else done.stdout


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=120, check=True).stdout


def submit(*options):
    said = attempt("sbatch", "--parsable", "--output=/dev/null", "--wrap=true", *options)
    return said and said.strip()


@functools.cache
def numbers(ranges):
    pairs = re.findall(r"(\d+)(?:-(\d+))?", ranges)
    return frozenset(n for low, high in pairs for n in range(int(low), int(high or low) + 1))


def names(hostlist):
    return {f"n{number}" for number in numbers(hostlist)}


def nodes():
    rows = (row.split() for row in output("sinfo", "-h", "-N", "-o", "%N %c %Z %m").splitlines())
    return {name: Node(*map(int, sizes)) for name, *sizes in rows}


def jobs():
    """Those that are pending or hold resources."""
    found = []
    for text in output("scontrol", "-d", "show", "job").split("\n\n"):
        if state := re.search(r"JobState=(PENDING|RUNNING|CONFIGURING)", text):
            holdings = {
                node: Holding(numbers(cpus), int(memory))
                for hostlist, cpus, memory in re.findall(r" Nodes=(\S+) CPU_IDs=(\S+) Mem=(\d+)", text)
                for node in names(hostlist)
            }
            assert bool(holdings) != (state[1] == "PENDING"), text
            id, name, user = re.match(r"JobId=(\d+) .*?JobName=(\S+).*?UserId=(\w+)", text, re.S).groups()
            found.append(Job(id, name, user, state[1], re.search(r" Partition=(\S+)", text)[1], holdings))
    return found


def backfilled():
    return int(re.search(r"Total backfilled jobs \(since last slurm start\): (\d+)", output("sdiag"))[1])
