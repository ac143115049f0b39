# SPDX-License-Identifier: GPL-2.0-or-later
"""world.py ORDER: runs one site. The order, and the report that it prints, are JSON; main.py makes and reads them."""

import json
import os
import random
import re
import sys
import time
import traceback
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from answers import Answers, add_limits
from cluster import Cluster
from configuration import Site
from flow import Flow
from jobs import Jobs
from plans import Plans
from promises import Promises
from services import wait_for
from shares import ShareFlow, ShareJobs, SharePromises, add_shares
from twins import Twins

START = time.monotonic()


class Report:
    def __init__(self):
        self.counts, self.faults, self.notes = Counter(), [], []

    def count(self, *names):
        self.counts.update(filter(None, names))

    def note(self, text):
        self.notes.append(f"{time.monotonic() - START:.1f} s: {text}")

    def fault(self, text):
        if text not in self.faults:
            self.note(f"FAULT: {text}")
            self.faults.append(text)


def reserve(site, cluster):
    """Returns the nodes, or the cores of each, that it got."""
    cluster.run("scontrol", "create", "reservation", "ReservationName=held", "Users=root", "StartTime=now-1minute",
                "Duration=UNLIMITED", *site.reservation_terms())
    # The cores show once Slurm has saved its state.
    shown = r"CoreIDs=\S+" if site.reservation == "cores" else r"Nodes=\S+"
    return wait_for(lambda: re.findall(shown, cluster.run("scontrol", "show", "reservation")), "the reservation", 0.1)


def check_answers(site, cluster, jobs, report, count):
    answers = Answers(site, cluster, jobs, report)
    if site.reservation:
        report.note(f"the reservation: {reserve(site, cluster)}")
    answers.under_load(count - count // 3)
    answers.on_idle_site(count // 3)
    cluster.check_alive()


def check_shares(site, cluster, jobs, report, steps):
    promises = SharePromises(site, cluster)
    report.note(f"the pools' CPUs: {promises.cpus}; the GPUs': {promises.owned}")
    if site.reservation:
        report.note(f"the reservation: {reserve(site, cluster)}")
    flow = ShareFlow(site, cluster, promises, jobs, report, [])
    if site.loans:
        flow.borrow()
    for _ in range(2):
        report.count("restarts")
        cluster.restart(backfill=True)
        flow.churn(steps)
        flow.probe_idle_gpus()
    cluster.check_alive()


def run(order, report):
    draw = random.Random(f"site {order.seed} {order.number}")
    site, folder = Site(order.settings, draw, tuple(order.release)), Path(order.folder)
    if order.answers:
        add_limits(site, draw)
    if order.shares:
        add_shares(site)
    jobs = (ShareJobs if order.shares else Jobs)(site, draw)
    shared = SimpleNamespace(folder=folder.parent, database_port=order.database_port)
    ours = Cluster(site, folder / "espalier", shared, order.clusters[1], os.environ["ESPALIER_PREFIX"])
    report.note("\n".join([*(site.node_line(node, None) for node in site.nodes.values()), *site.partition_lines(),
                           *site.settings_lines(False), *site.topology_lines(), site.policy()]))
    if order.answers:
        return check_answers(site, ours, jobs, report, order.jobs)
    if order.shares:
        return check_shares(site, ours, jobs, report, order.steps)
    promises = Promises(site, ours)
    stock = Cluster(site, folder / "stock", shared, order.clusters[0], None, promises.withheld())
    report.note(f"the pools' CPUs: {promises.cpus}")
    if site.reservation:
        expected, got = reserve(site, stock), reserve(site, ours)
        report.note(f"the reservation: {got}")
        assert got == expected, f"the reservation has {got}, not {expected}"
    twins = Twins(site, stock, ours, promises, jobs, report)
    twins.run(order.jobs, restarts=order.number % 4 == 0)
    Plans(twins).run(order.plans)
    stock.controller.kill()
    flow = Flow(site, ours, promises, jobs, report, twins.ours.kept())
    if site.pools or order.number % 4 == 1:
        report.note("restart, with backfill")
        report.count("restarts")
        ours.restart(backfill=True)
        flow.churn(order.steps)
    if site.routing and order.stream:
        flow.stream(order.stream)
    ours.check_alive()


def main(order):
    report = Report()
    try:
        run(SimpleNamespace(**json.loads(order)), report)
    except Exception as error:
        report.note(traceback.format_exc())
        report.fault(f"{type(error).__name__}: {error}")
    report.note("the end")
    print(json.dumps(vars(report)), flush=True)


main(*sys.argv[1:])
