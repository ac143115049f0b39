# SPDX-License-Identifier: GPL-2.0-or-later
"""The requests that cost Espalier most, on a partly busy cluster: their longest job test, and the peak of memory."""

import contextlib
import tempfile
import time

from allocation import occupy
from controller import Controller, Refusal
from gauge import Gauge

PARTITIONS = 296


def requests_for(layout):
    """By name, the options for stock Slurm and those that Espalier gets besides."""
    nodes = len(layout.cores)
    plain = [f"-n{nodes * 4}", f"-n{nodes * 7}", f"-N{nodes // 2}", f"-N{nodes // 4} --exclusive",
             f"-n{nodes * 3} --exclusive", f"-N{nodes // 20} -n{nodes // 2}", f"-N{nodes // 4} -n{nodes * 3}",
             f"-N{nodes // 10} -n{nodes * 7 // 4}", f"-N{nodes // 2} -n{nodes * 5}",
             f"-n{nodes // 2} -G{nodes // 10}"]
    among = "|".join(f"n[{number % 10}-{nodes - 1}]" for number in range(370))
    return {**{f"`{options}`": (options, "") for options in plain},
            f"`-n{nodes * 7 // 8}`, waiting for its span": (f"-n{nodes * 7 // 8}", "--span=3"),
            f"`--among` with {among.count('|') + 1} ranges": ("-n100", f"--among={among}"),
            f"`--span=leaf` in {PARTITIONS} partitions":
                ("-n100 -p" + ",".join(f"p{number}" for number in range(PARTITIONS)), "--span=leaf")}


def try_request(slurm, gauge, options):
    """The milliseconds of the whole request, and of the longest test."""
    gauge.clear()
    began, job = time.monotonic(), None
    with contextlib.suppress(Refusal):
        job = slurm.allocate(options)
    figures = 1000 * (time.monotonic() - began), gauge.longest()
    if job:
        slurm.run("scancel", job)
    return figures


def measure(layout, too_slow_in_stock=lambda options: False):
    with contextlib.ExitStack() as stack:
        gauges = [Gauge(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2)]
        partitions = [f"PartitionName=p{number} Nodes=ALL" for number in range(PARTITIONS)]
        slurms = [stack.enter_context(Controller(layout, espalier, partitions=partitions, launcher=gauge.launcher))
                  for espalier, gauge in zip((False, True), gauges)]
        occupy(slurms, layout)
        print("| request | longest test, ms: stock | Espalier | whole request, ms: stock | Espalier |\n"
              + "|---" * 5 + "|")
        for name, (options, more) in requests_for(layout).items():
            ours = try_request(slurms[1], gauges[1], f"{options} {more}")
            stock = ("not run",) * 2 if too_slow_in_stock(options) else \
                [f"{each:.0f}" for each in try_request(slurms[0], gauges[0], options)]
            print(f"| {name} | {stock[1]} | {ours[1]:.0f} | {stock[0]} | {ours[0]:.0f} |", flush=True)
        stock, ours = (slurm.megabytes("VmHWM") for slurm in slurms)
        print(f"\nThe controller's peak memory: {stock:.0f} MB stock, {ours - stock:+.0f} MB with Espalier.")
