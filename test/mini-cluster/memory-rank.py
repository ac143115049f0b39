#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""memory-rank.py NODE MEGABYTES: one of four ranks, of which those on NODE take that much memory.

Once these have had SIGTERM, each prints its node and how often it had the signal.
"""
import os
import pathlib
import signal
import socket
import sys
import time

signals = []
signal.signal(signal.SIGTERM, lambda *_: signals.append(1))
node = socket.gethostname()
folder = pathlib.Path(os.environ["SLURM_JOB_ID"] + ".ranks")
folder.mkdir(exist_ok=True)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)


(folder / f"ready.{node}.{os.getpid()}").touch()
wait_until(lambda: len(list(folder.glob("ready.*"))) == 4)
if node == sys.argv[1]:
    held = b"x" * (int(sys.argv[2]) << 20)
    wait_until(lambda: signals)
    (folder / "warned").touch()
wait_until((folder / "warned").exists)
# For a launcher to pass its own signal on.
time.sleep(1)
sys.stdout.write(f"{node} {len(signals)}\n")
