# SPDX-License-Identifier: GPL-2.0-or-later
"""churn.py policy: prints espalier.yaml. churn.py run SEED STEPS: the run, on the idle cluster.

Only what Slurm accepts counts as a step. The seed fixes the choices, but not when the schedulers
run, so a failure prints the last commands and the jobs.
"""

import json
import random
import sys
from collections import Counter, deque

import records
from promises import POLICY, POOLS, Promises, side_of

PARTITIONS = ["one", "one", "two", "two", "three", "shared", "mpi", "one,two", "shared,three", "three,one"]
KINDS = {
    "exclusive": ["--exclusive"],
    "whole": ["--whole-nodes"],
    "all-memory": ["--mem=0"],
    "core-spec": ["--core-spec=0", "--core-spec=1"],
    "overcommit": ["--overcommit"],
    "oversubscribe": ["--oversubscribe"],
    "among": ["--among=n[2-6]", "--among=n1|n7|n8"],
    "span": ["--span=leaf", "--span=best@0:01"],
    "layout": ["--spread-job", "--contiguous", "--distribution=cyclic:cyclic", "--ntasks-per-core=1"],
    "debug": ["--core-pool=debug"],
    "games": ["--uid=games"],
}
MOST_PENDING = 16


class Churn:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.commands = deque(maxlen=15)
        self.seen = Counter()
        self.started = set()

    def submission(self):
        pick = self.random.choice
        kinds = [kind for kind in KINDS if self.random.random() < 0.1]
        partition, nodes = pick(PARTITIONS), pick([1, 1, 2, 3])
        small = "debug" in kinds or partition in ("one", "three", "three,one")
        tasks = pick([1, 1, 1, 2] if small else [1, 2, 3, 4, 7])
        options = pick([[f"-N{nodes}", f"--ntasks-per-node={tasks}"], [f"-n{nodes * tasks}"], [f"-c{tasks}"]])
        if "all-memory" not in kinds:
            options += pick([[], [], [f"--mem={pick([300, 700, 1500, 3000])}"], [f"--mem-per-cpu={pick([500, 1000])}"]])
        options += ["-p", partition, f"--time={pick([5, 10, 30, 120, 600])}", *(pick(KINDS[kind]) for kind in kinds)]
        name = "+".join(kinds + ["several"] * ("," in partition)) or "plain"
        return ["sbatch", "--output=/dev/null", "--wrap=true", "-J", name, *options]

    def update(self, job):
        pick = self.random.choice
        change = f"TimeLimit={pick([5, 30, 600])}"
        if not job.holdings:
            change = pick([
                change, f"Partition={pick(PARTITIONS)}", f"Partition={pick(PARTITIONS)}", f"NumCPUs={pick([1, 4, 8])}",
                f"NumNodes={pick([1, 2])}", f"MinCPUsNode={pick([1, 2, 8])}", f"MinMemoryNode={pick([0, 1000, 7000])}",
                f"OverSubscribe={pick(['YES', 'NO'])}", f"CoreSpec={pick([0, 1])}", f"ReqNodeList=n{pick(range(1, 9))}",
            ])
        return ["scontrol", "update", f"JobId={job.id}", change]

    def next_command(self, jobs):
        pending = [job for job in jobs if not job.holdings]
        running = [job for job in jobs if job.holdings]
        roll = self.random.random()
        if len(pending) > MOST_PENDING:
            # The oldest may never run, and would leave the main scheduler nothing to start.
            return ["scancel", min(pending, key=lambda job: int(job.id)).id]
        if roll < 0.15 and jobs:
            return self.update(self.random.choice(pending if pending and roll < 0.13 else jobs))
        if roll < 0.15 + len(running) / 80 and running:
            return ["scancel", self.random.choice(running).id]
        return self.submission()

    def run(self, steps):
        promises, jobs = Promises(), []
        while sum(self.seen[program] for program in ("sbatch", "scancel", "scontrol")) < steps:
            command = self.next_command(jobs)
            self.commands.append(" ".join(command))
            self.seen["refused" if records.attempt(*command) is None else command[0]] += 1
            assert self.seen["refused"] < steps, "Slurm refuses nearly everything"
            jobs = records.jobs()
            self.count(jobs, *promises.check(jobs))

    def count(self, jobs, out_of_cpus, out_of_memory):
        self.seen.update({f"{side} out of CPUs" for side, _ in out_of_cpus})
        self.seen.update({f"{side} out of memory" for side, _ in out_of_memory})
        for job in jobs:
            if job.holdings and job.id not in self.started:
                self.started.add(job.id)
                self.seen.update([f"started {what}" for what in {side_of(job), *job.name.split("+")}])

    def check_coverage(self):
        self.seen["backfilled"] = records.backfilled()
        print(*(f"{what}: {count}" for what, count in sorted(self.seen.items())), sep="\n")
        wanted = ["sbatch", "scancel", "scontrol", "backfilled"]
        wanted += [f"started {what}" for what in (*POOLS, *KINDS, "outside", "several")]
        wanted += [f"{side} out of {what}" for side in ("special", "wide", "outside") for what in ("CPUs", "memory")]
        rare = [what for what in wanted if self.seen[what] < 3]
        assert not rare, f"the run proves little; it hardly saw: {rare}"


def main(what, seed=None, steps=None):
    if what == "policy":
        return print(json.dumps(POLICY))
    churn = Churn(seed)
    try:
        churn.run(int(steps))
    except AssertionError:
        print(*churn.commands, *(job for job in records.jobs() if job.holdings), sep="\n")
        raise
    churn.check_coverage()


main(*sys.argv[1:])
