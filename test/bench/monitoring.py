# SPDX-License-Identifier: GPL-2.0-or-later
"""What `accounting: true` and `espalier metrics` cost."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import layouts
import soak
from controller import Controller

sys.path.append(str(Path(__file__).parents[1] / "controller/sites"))
from services import Services, accounting_lines, wait_for  # noqa: E402

TASKS = 1000


def cpu_seconds(pid):
    """Its own, and those of its children that have ended."""
    ticks = [int(word) for word in Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]]
    return [sum(pair) / os.sysconf("SC_CLK_TCK") for pair in (ticks[:2], ticks[2:])]


@contextlib.contextmanager
def cluster(shape, policy="", settings=()):
    layout = layouts.tree(shape, gpus=False)
    layout.settings = dict.fromkeys(range(len(layout.cores)), "State=CLOUD")
    with Controller(layout, True, policy, [*soak.SETTINGS, *settings], prolog=False) as slurm:
        threading.Thread(target=soak.hang_up, args=[slurm.node_socket], daemon=True).start()
        yield slurm


def start_array(slurm):
    array = slurm.run("sbatch", "--parsable", f"--array=1-{TASKS}", "-N2", "--wrap=true").strip()
    wait_for(lambda: not slurm.run("squeue", "-h", "-t", "PD", "-o", "%i"), "the jobs' start")
    return array


def cost_of_jobs(accounting, arrays):
    """CPU seconds of slurmctld, of espalier-store, and of slurmdbd with MariaDB."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="espalier-bench.")))
        services = Services(folder, stack)
        services.start_accounting(["bench"])
        slurm = stack.enter_context(cluster((4, 4, 16), f"accounting: {accounting}", [
            f"AuthInfo=socket={folder}/munge", *accounting_lines(folder, services.database_port)]))
        database = [int(file.read_text()) for file in folder.rglob("*.pid") if file.name != "munge.pid"]

        def reading():
            return [*cpu_seconds(slurm.process.pid), sum(cpu_seconds(pid)[0] for pid in database)]

        before = reading()
        for _ in range(arrays):
            slurm.run("scancel", "--ctld", start_array(slurm))
        time.sleep(5)
        wait_for(lambda: "DBD Agent queue size: 0" in slurm.run("sdiag")
                 and not (slurm.folder / "state/espalier.unsent").exists(), "slurmdbd")
        spent = [after - first for first, after in zip(before, reading())]
        stored = slurm.run("sacct", "-anPX", "-Snow-1hour", "-oSystemComment").count("espalier: level")
        assert stored == (arrays * TASKS if accounting == "true" else 0), f"{stored} records were stored"
        return spent


def measure(arrays=5):
    print("| ms of CPU time for each job | `slurmctld` | `espalier-store` | slurmdbd and MariaDB |\n|---|---|---|---|")
    for accounting in ("false", "true"):
        print(f"| `accounting: {accounting}` |",
              *(f"{1000 * seconds / arrays / TASKS:.2f} |" for seconds in cost_of_jobs(accounting, arrays)), flush=True)
    with cluster(layouts.TREES[10240]) as slurm:
        for _ in range(arrays):
            start_array(slurm)
        start = time.monotonic()
        subprocess.run([f"{os.environ['ESPALIER_PREFIX']}/bin/espalier", "metrics"], check=True,
                       stdout=subprocess.DEVNULL, env={**os.environ, "SLURM_CONF": f"{slurm.folder}/slurm.conf"})
        print(f"\n`metrics` on 10,240 nodes with {arrays * TASKS:,} running jobs: {time.monotonic() - start:.2f} s")
