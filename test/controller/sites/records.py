# SPDX-License-Identifier: GPL-2.0-or-later
"""Slurm's own records of jobs, read from `scontrol -do show job`."""

import re
from typing import NamedTuple


class Holding(NamedTuple):
    cpus: frozenset
    megabytes: int
    gpus: frozenset  # of each, its type and its index

    def __repr__(self):
        gpus = "".join(f" {kind or 'gpu'}#{index}" for kind, index in sorted(self.gpus))
        return f"CPUs {','.join(map(str, sorted(self.cpus)))} {self.megabytes}M{gpus}"


class Job(NamedTuple):
    id: str
    state: str
    reason: str
    partition: str
    priority: int
    oversubscribe: str
    restarts: int
    cpus: int
    minutes: float  # its time limit
    holdings: dict  # by node; empty unless it runs or is suspended


def numbers(ranges):
    pairs = re.findall(r"(\d+)(?:-(\d+))?", ranges)
    return frozenset(number for low, high in pairs for number in range(int(low), int(high or low) + 1))


def fields_of(line):
    return dict(reversed(re.findall(r"(?<!\S)(\w+)=(\S*)", line)))


def gpus_of(text):
    return frozenset((kind, index) for kind, indices in re.findall(r"gpu(?::([a-z]\w*))?(?::\d+)?\(IDX:([^)]*)", text)
                     for index in numbers(indices))


def minutes_of(limit):
    found = re.fullmatch(r"(?:(\d+)-)?(\d+):(\d+):\d+", limit)
    return (int(found[1] or 0) * 24 + int(found[2])) * 60 + int(found[3]) if found else float("inf")


def job_of(line):
    fields = fields_of(line)
    shares = re.findall(r" Nodes=(\S+) CPU_IDs=(\S+) Mem=(\d+) GRES=(\S*)", line)
    holdings = {f"n{number}": Holding(numbers(cpus), int(megabytes), gpus_of(gres))
                for names, cpus, megabytes, gres in shares for number in sorted(numbers(names))}
    holds = fields["JobState"] in ("RUNNING", "SUSPENDED", "CONFIGURING")
    assert holdings or not holds, line
    return Job(fields["JobId"], fields["JobState"], fields["Reason"], fields["Partition"], int(fields["Priority"]),
               fields["OverSubscribe"], int(fields["Restarts"]), min(numbers(fields["NumCPUs"]), default=0),
               minutes_of(fields["TimeLimit"]), holdings if holds else {})
