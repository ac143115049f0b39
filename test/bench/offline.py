# SPDX-License-Identifier: GPL-2.0-or-later
"""The espalier command on large files."""

import json
import os
import subprocess
import tempfile
import time

import layouts


def cost(*words):
    """Seconds and peak megabytes."""
    # Through a small parent: a child's peak starts from its parent's size.
    began = time.monotonic()
    probe = "import os,sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"
    command = [f"{os.environ['ESPALIER_PREFIX']}/bin/espalier", *words]
    output = subprocess.run(["python3", "-IS", "-c", probe, *command], capture_output=True, text=True, check=True)
    if output.stderr:
        raise RuntimeError(output.stderr)
    return time.monotonic() - began, int(output.stdout.split()[-1]) / 1024


def replayed(layout, history, *options):
    """The runs of `espalier replay` on that text, by name."""
    with tempfile.NamedTemporaryFile("w") as file:
        print(*layout.topology(), sep="\n", file=file, flush=True)
        output = subprocess.check_output([f"{os.environ['ESPALIER_PREFIX']}/bin/espalier", "replay", "--from", "-",
                                          "--topology", file.name, "--json", *options], input=history, text=True)
    return {run["name"]: run for run in json.loads(output)["runs"]}


def measure():
    print("| command | nodes | s | MB |\n|---|---|---|---|")
    for fanouts in (10, 10, 10, 20), (100, 10, 10, 20):
        layout = layouts.tree(fanouts)
        with tempfile.NamedTemporaryFile("w") as file:
            print(*layout.topology(), sep="\n", file=file, flush=True)
            for words in ["check"], ["map"], ["place", "-N500"]:
                seconds, megabytes = cost(*words, "--topology", file.name)
                print(f"| `{' '.join(words)}` | {len(layout.cores):,} | {seconds:.2f} | {megabytes:.0f} |")
