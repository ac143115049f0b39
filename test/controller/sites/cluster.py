# SPDX-License-Identifier: GPL-2.0-or-later
"""A drawn site, running: a slurmctld with or without Espalier, and a slurmd for each node."""

import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import records
from services import accounting_lines, hold_port, port_of, wait_for


class Refusal(RuntimeError):
    pass


class Cluster:
    """Its daemons are ended by the keeper of this process."""

    def __init__(self, site, folder, shared, name, espalier, withheld=None):
        self.site, self.folder, self.shared, self.name, self.espalier = site, folder, shared, name, espalier
        self.withheld = withheld or {}
        self.ports = {daemon: hold_port() for daemon in ("slurmctld", *site.nodes)}
        self.environment = {"PATH": os.environ["PATH"], "SLURM_CONF": f"{folder}/slurm.conf"}
        self.programs = {}
        self.viewer = None
        (folder / "state").mkdir(parents=True)
        self.write_files()
        self.start_controller(backfill=False)
        self.slurmds = {node: self.daemon("slurmd", "-D", "-N", node) for node in site.nodes}
        self.await_nodes()

    def write(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))

    def write_files(self):
        for index in range(4):
            (self.folder / f"gpu{index}").touch()
        self.write("gres.conf", self.site.gres_lines(self.folder))
        self.write("topology.conf", self.site.topology_lines())
        # Older versions have no "disabled", but their v1 plugin does nothing unless it is used.
        self.write("cgroup.conf", ["CgroupPlugin=" + ("disabled" if self.site.release >= (24, 5) else "cgroup/v1")])
        if self.espalier:
            self.write("espalier.yaml", [self.site.policy()])
            self.write("plugstack.conf", [f"required {self.espalier}/lib/espalier/spank_espalier.so"])

    def write_slurm_conf(self, backfill):
        site, here = self.site, self.folder
        # A requeued job waits for its old credential to expire, which here means until it is told to go on.
        lines = [f"ClusterName={self.name}", "SlurmctldHost=localhost(127.0.0.1)", "SlurmUser=root",
                 f"SlurmctldPort={port_of(self.ports['slurmctld'])}", f"StateSaveLocation={here}/state",
                 f"AuthInfo=socket={self.shared.folder}/munge,cred_expire=3000", f"SlurmctldPidFile={here}/pid",
                 f"SlurmdPidFile={here}/%n.pid", f"SlurmdSpoolDir={here}/%n", "SlurmdParameters=config_overrides",
                 "MailProg=/bin/true", "MpiDefault=none", "ProctrackType=proctrack/pgid", "TaskPlugin=task/none",
                 "ReturnToService=2", "KillWait=1", "MessageTimeout=100", "BatchStartTimeout=600", "MinJobAge=3000",
                 *site.settings_lines(backfill)]
        if socket.gethostbyname(socket.gethostname()) == "127.0.0.1":
            lines.append("CommunicationParameters=NoCtldInAddrAny,NoInAddrAny")
        if site.has_database:
            lines += accounting_lines(self.shared.folder, self.shared.database_port)
        if self.espalier:
            home = Path(shutil.which("slurmd")).parents[1]
            stock = next(home.glob("lib/*/slurm-wlm"), home / "lib/slurm")
            lines += [f"PluginDir={self.espalier}/lib/espalier:{stock}", "JobSubmitPlugins=espalier"]
        lines += [f"{site.node_line(node, self.withheld.get(name))} NodeAddr=127.0.0.1 Port={port_of(self.ports[name])}"
                  for name, node in sorted(site.nodes.items())]
        self.write("slurm.conf", [*lines, *site.partition_lines()])

    def daemon(self, *command):
        with open(self.folder / f"{command[0]}.log", "ab") as log:
            return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self.environment,
                                    cwd=self.folder)

    def log(self):
        return (self.folder / "slurmctld.log").read_text(errors="replace")

    def node_errors(self):
        return re.findall("error: .*", (self.folder / "slurmd.log").read_text(errors="replace"))[-8:]

    def check_alive(self):
        if self.controller.poll() is not None:
            raise RuntimeError(f"the slurmctld of {self.folder.name} ended with {self.controller.returncode}:\n"
                               + "\n".join(self.log().splitlines()[-8:]))

    def start_controller(self, backfill):
        self.write_slurm_conf(backfill)
        (self.folder / "slurmctld.log").touch()
        old = len(self.log())
        self.controller = self.daemon("slurmctld", "-D")
        wait_for(lambda: self.check_alive() or "Running as primary controller" in self.log()[old:], "slurmctld", 0.05)

    def restart(self, backfill=False):
        self.controller.terminate()
        status = self.controller.wait(180)
        assert status == 0, f"the slurmctld of {self.folder.name} stopped with {status}"
        self.start_controller(backfill)
        self.await_nodes()

    def nodes(self):
        return {fields["NodeName"]: fields for fields in map(records.fields_of, self.show("node"))}

    def await_nodes(self):
        def registered():
            nodes = self.nodes()
            broken = [node for node in nodes.values() if re.search("DRAIN|INVAL", node["State"])]
            assert not broken, broken
            return all(node["SlurmdStartTime"] != "None" and not re.search("UNKNOWN|DOWN|NOT_RESP", node["State"])
                       for node in nodes.values())
        wait_for(registered, "the nodes", 0.1)

    def spawn(self, program, *words, **streams):
        if program not in self.programs:
            self.programs[program] = shutil.which(program)
        return subprocess.Popen([self.programs[program], *words], env=self.environment, text=True, cwd=self.folder,
                                **streams)

    def run(self, *words):
        with self.spawn(*words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            output, errors = process.communicate()
        if process.returncode:
            raise self.refusal(errors)
        return output

    def refusal(self, said):
        if re.search("Zero Bytes|Unable to contact|Connection re", said):
            time.sleep(2)  # a crash takes a moment
        self.check_alive()
        return Refusal(said.strip())

    def show(self, *what):
        """A line for each record. Starting commands is most of a run's cost, so one scontrol serves all."""
        self.check_alive()
        self.viewer = self.viewer or self.spawn("stdbuf", "-oL", "scontrol", "-do", stdin=subprocess.PIPE,
                                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.viewer.stdin.write("".join(f"show {each}\n" for each in what) + "version\n")
        self.viewer.stdin.flush()
        lines = []
        for line in self.viewer.stdout:
            line = re.sub(r"^(scontrol: )+", "", line)
            if re.match(r"slurm\S* \d", line):
                return lines
            if re.match(r"\w+=", line):
                lines.append(line)
            elif "error" in line:
                raise self.refusal(line)
        raise RuntimeError("scontrol ended")

    def jobs(self, ids):
        return [records.job_of(line) for line in self.show(*(f"job {id}" for id in ids))]

    def snapshot(self, ids):
        """Slower, but all are of the same instant."""
        return [records.job_of(line) for line in self.show("job") if line.split(" ", 1)[0][len("JobId="):] in ids]

    def job(self, id):
        return self.jobs([id])[0]

    def allocate(self, options):
        """Returns the id of a job that has started."""
        said = ""
        with self.spawn("salloc", "--no-shell", "--immediate", *options, stdin=subprocess.DEVNULL,
                        stderr=subprocess.PIPE) as salloc:
            for line in salloc.stderr:
                said += line
                if granted := re.search(r"Granted job allocation (\d+)", line):
                    salloc.kill()  # under gang scheduling it would wait for its turn
                    return granted[1]
        raise self.refusal(said)

    def submit(self, options, script="exec sleep infinity"):
        return self.run("sbatch", "--parsable", "--output=/dev/null", "--requeue", *options, f"--wrap={script}").strip()

    def update(self, id, *changes):
        def accepted():
            try:
                return [self.run("scontrol", "update", f"JobId={id}", *changes)]
            except Refusal as refusal:
                if "the DB index is being set" not in str(refusal):
                    raise
        wait_for(accepted, "the database's index of a job")

    def requeue(self, id):
        self.run("scontrol", "requeue", id)
        self.settle([id])

    def cancel(self, ids):
        if ids:
            self.run("scancel", "--quiet", *ids)

    def settle(self, ids):
        """Returns those jobs, once none of them is on its way out of its nodes."""
        def settled():
            jobs = self.jobs(ids)
            return all(job.state != "COMPLETING" for job in jobs) and [jobs]
        return wait_for(settled, "jobs to end")[0]

    def passes(self):
        """How often the main scheduler has run."""
        return int(re.search(r"Total cycles: *(\d+)", self.run("sdiag"))[1])
