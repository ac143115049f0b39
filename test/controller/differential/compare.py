# SPDX-License-Identifier: GPL-2.0-or-later
"""compare.py SEED JOBS POLICY: gives the same random jobs to stock Slurm and to Espalier, on the same states."""

import random
import re
import sys

import layouts
from controller import Controller

JOBS_FOR_EACH_STATE = 50


def mixed_cluster(draw):
    layout = layouts.tree((2, 3, 4), sizes=(4, 8, 12))
    for node in range(len(layout.cores)):
        layout.settings[node] = f"ThreadsPerCore={draw.choice([1, 1, 2])} Features={draw.choice(['a', 'b', 'a,b'])}"
    return layout


def random_job(draw):
    nodes, tasks = draw.randint(1, 9), draw.randint(1, 70)
    size = draw.choice([f"-n{tasks}", f"-N{nodes}", f"-N{nodes} -n{nodes + tasks}", f"-N{nodes}-{nodes + 4}",
                        f"-N{nodes} --ntasks-per-node={draw.randint(1, 9)}", f"-n{nodes} -c{draw.randint(2, 6)}"])
    extras = ["--exclusive", f"--mem={draw.randint(0, 17)}G" if draw.random() < 0.5 else "--mem-per-cpu=2500",
              f"--gres=gpu:{draw.randint(1, 4)}", f"-C {draw.choice(['a', 'a&b', 'a|b'])}", "--threads-per-core=1",
              f"-L tool:{draw.randint(1, 5)}", f"-x n{draw.randrange(24)}", "--use-min-nodes"]
    return " ".join([size, *(extra for extra in extras if draw.random() < 0.15)])


def outcome(slurm, options):
    """The job's nodes and CPUs; or that it waits, or is refused."""
    try:
        job = slurm.allocate(options)
    except RuntimeError as refusal:
        return "waits" if re.search("busy|Licenses", str(refusal)) else "refused"
    nodes, cpus = slurm.run("squeue", "-h", "-j", job, "-o", "%N %C").split()
    slurm.run("scancel", job)
    return layouts.numbers(nodes), int(cpus)


def fault(layout, options, stock, ours):
    if isinstance(ours, str):
        # Stock refuses some jobs for which only its own search finds no place.
        return ours != stock and (stock, ours) != ("refused", "waits") and "another verdict"
    nodes, cpus = ours
    asked = {key: int(value) for key, value in re.findall(r"-([Nnc])(\d+)", options)}
    if len(nodes) < asked.get("N", 1) or cpus < asked.get("n", 1) * asked.get("c", 1):
        return "less than was asked for"
    if "gpu" in options and not layout.gpu_nodes.issuperset(nodes):
        return "a node without GPUs"
    if isinstance(stock, str):
        return None
    if "N" in asked and len(nodes) != len(stock[0]):
        return "another number of nodes"
    return layout.level_of(nodes) > layout.level_of(stock[0]) and "a higher level"


def main(seed, count, policy):
    draw = random.Random(seed)
    layout = mixed_cluster(draw)
    settings = ["SchedulerType=sched/builtin", "Licenses=tool:4"]
    faults = started = 0
    with Controller(layout, False, "", settings) as stock, Controller(layout, True, policy, settings) as ours:
        for number in range(int(count)):
            if number % JOBS_FOR_EACH_STATE == 0:
                load = [f"-w n{node} -c{draw.randint(1, cores)} --mem={draw.randint(1, 2000 * cores)}"
                        + (f" --gres=gpu:{draw.randint(1, 4)}" if node in layout.gpu_nodes else "")
                        for node, cores in enumerate(layout.cores) if draw.random() < 0.4]
                for slurm in stock, ours:
                    slurm.run("scancel", "--quiet", "--user=root")
                    for options in load:
                        slurm.allocate(options)
            options = random_job(draw)
            theirs, own = outcome(stock, options), outcome(ours, options)
            started += not isinstance(own, str)
            if wrong := (theirs != own and "a difference") if policy else fault(layout, options, theirs, own):
                print(f"job {number}, {options}: {wrong}; stock {theirs}, Espalier {own}")
                faults += 1
    print(f"{count} jobs, {started} started, {faults} faults")
    return int(faults > 0 or started < int(count) // 4)


sys.exit(main(*sys.argv[1:]))
