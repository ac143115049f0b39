"""The controller's memory over many jobs."""

import contextlib
import random
import re
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import layouts
from controller import Controller

POLICY = "{pools: [{name: side, cores: 1, partitions: [side]}], placement: {default_span: 'best@0:01'}}"
# Nodes that never finish booting hold a job without a process for it.
SETTINGS = ["SuspendProgram=/bin/true", "ResumeProgram=/bin/true",
            "SuspendTime=60000", "ResumeTimeout=60000", "MaxJobCount=50000",
            "SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,default_queue_depth=1000"]
ARRAYS, TASKS, STAGES = 10, 50, 5
# For the state to be saved, and the last messages dropped.
SETTLING_SECONDS = 15


def hang_up(listener):
    """On every call to a node, or Slurm's queue of messages for them would grow with each job."""
    with contextlib.suppress(OSError):
        while True:
            listener.accept()[0].close()


def one_round(slurm, draw, espalier):
    arrays = ["-p side -n2", "--gpus=1", "--whole-nodes" if espalier else "--exclusive"]
    while len(arrays) < ARRAYS:
        own = draw.choice(["", "--span=leaf", "--span=2@0:01", f"--among=n[{draw.randrange(60)}-255]"])
        arrays.append(draw.choice([f"-n{draw.randint(1, 6)} ", "-N2 -c2 ", "-N2 -n5 "]) + (own if espalier else ""))
    for options in arrays:
        slurm.run("sbatch", f"--array=1-{TASKS}", "--wrap=true", *options.split())
    deadline = time.monotonic() + 60
    while slurm.run("squeue", "-h", "-t", "PD", "-o", "%i"):
        if time.monotonic() > deadline:
            raise TimeoutError(slurm.run("squeue", "-t", "PD", "-o", "%i %r"))
        time.sleep(0.2)
    slurm.run("scancel", "--user=root", "--ctld")


def sizes(espalier, jobs, gauge):
    """After each stage, once Slurm has forgotten its jobs: how many have started, and two figures in megabytes."""
    readings = gauge.with_name("espalier" if espalier else "stock")
    launcher = ["env", f"LD_PRELOAD={gauge}", f"HEAP_GAUGE={readings}"]
    layout = layouts.tree((4, 4, 16))
    layout.settings = dict.fromkeys(range(len(layout.cores)), "State=CLOUD")
    draw = random.Random(6)
    with Controller(layout, espalier, POLICY, SETTINGS, ["PartitionName=side Nodes=ALL"],
                    prolog=False, launcher=launcher) as slurm:
        threading.Thread(target=hang_up, args=[slurm.node_socket], daemon=True).start()
        for _ in range(STAGES):
            for _ in range(jobs // STAGES // (ARRAYS * TASKS)):
                one_round(slurm, draw, espalier)
            while slurm.run("squeue", "-h", "-t", "all", "-o", "%i"):
                time.sleep(1)
            time.sleep(SETTLING_SECONDS)
            started = int(re.search(r"Jobs started: *(\d+)", slurm.run("sdiag"))[1])
            yield started, int(readings.read_text().split()[-1]) / 2**20, slurm.megabytes()
        if "internal error" in slurm.log():
            raise RuntimeError("the controller logged an internal error")


def measure(jobs):
    print("| jobs started | stock, MB in use | resident | Espalier, MB in use | resident |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        gauge = Path(folder) / "gauge.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", gauge, Path(__file__).with_name("heap_gauge.c")], check=True)
        runs = [sizes(False, jobs, gauge), sizes(True, jobs, gauge)]
        while all(stage := list(pool.map(lambda run: next(run, None), runs))):
            (_, *stock), (started, *ours) = stage
            print(f"| {started:,} |", *(f"{megabytes:.2f} |" for megabytes in stock + ours), flush=True)
