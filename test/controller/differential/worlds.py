"""The kinds of cluster and job that are compared. A job's outcome is REFUSED, WAITS, or a Grant for each component."""

import re
import time
from collections import namedtuple

import layouts
from controller import Refusal

REFUSED, WAITS = "refused", "waits"
WAITING = "busy|Licenses|not available now|Required node|reservation|topology (unit|allocation)|in topology"
Grant = namedtuple("Grant", "nodes cpus shares preempted", defaults=[False])
Share = namedtuple("Share", "cpus megabytes gpus")


def grant_of(slurm, job):
    text = slurm.run("scontrol", "-do", "show", "job", job).splitlines()[0]
    nodes, cpus = re.search(r" NodeList=(\S+).* NumCPUs=(\d+)", text).groups()
    lines = re.findall(r" Nodes=(\S+) CPU_IDs=(\S+) Mem=(\d+) GRES=(?:gpu\D*(\d+))?", text)
    shares = {node: Share(len(layouts.numbers(f"n[{ids}]")), int(megabytes), int(gpus or 0))
              for names, ids, megabytes, gpus in lines for node in layouts.numbers(names)}
    return Grant(layouts.numbers(nodes), int(cpus), shares)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the controller did not get there")
        time.sleep(0.02)
    return result


def settle(slurm):
    wait_for(lambda: not slurm.run("squeue", "-h", "-t", "COMPLETING"))


def cancel(slurm, job):
    slurm.run("scancel", job)
    settle(slurm)


class Plain:
    settings = ["SchedulerType=sched/builtin"]
    partitions = []
    load_options = ""
    busy_share = 0.4
    asleep = frozenset()

    def __init__(self, draw):
        self.draw = draw
        self.layout = layouts.tree((2, 3, 4), sizes=(4, 8, 12))
        self.features = {node: draw.choice(["a", "b", "a,b"]) for node in range(len(self.layout.cores))}
        for node, features in self.features.items():
            self.layout.settings[node] = f"ThreadsPerCore={draw.choice([1, 1, 2])} Features={features}"

    def prepare(self, slurm):
        """Brings a new controller to where its load can start."""

    def random_load(self):
        draw = self.draw
        return [f"-w n{node} -c{draw.randint(1, cores)} --mem={draw.randint(1, 2000 * cores)} {self.load_options}"
                + (f" --gres=gpu:{draw.randint(1, 4)}" if node in self.layout.gpu_nodes else "")
                for node, cores in enumerate(self.layout.cores)
                if node not in self.asleep and draw.random() < self.busy_share]

    def random_size(self):
        draw = self.draw
        nodes, tasks = draw.randint(1, 9), draw.randint(1, 70)
        return draw.choice([f"-n{tasks}", f"-N{nodes}", f"-N{nodes} -n{nodes + tasks}", f"-N{nodes}-{nodes + 4}",
                            f"-N{nodes} --ntasks-per-node={draw.randint(1, 9)}", f"-n{nodes} -c{draw.randint(2, 6)}",
                            f"-N{nodes} -n{nodes + tasks // 10} -c{draw.randint(2, 6)}"])

    def random_job(self):
        draw = self.draw
        extras = ["--exclusive", f"--mem={draw.randint(0, 17)}G" if draw.random() < 0.5 else "--mem-per-cpu=2500",
                  draw.choice([f"--gres=gpu:{draw.randint(1, 4)}", f"--gpus={draw.randint(9, 14)}"]),
                  f"-C {draw.choice(['a', 'a&b', 'a|b'])}", "--threads-per-core=1",
                  f"-L tool:{draw.randint(1, 5)}", f"-x n{draw.randrange(24)}", "--use-min-nodes"]
        return " ".join([self.random_size(), *(extra for extra in extras if draw.random() < 0.15)])

    def outcome(self, slurm, options):
        try:
            job = slurm.allocate(options)
        except Refusal as refusal:
            return WAITS if re.search(WAITING, str(refusal)) else REFUSED
        grant = grant_of(slurm, job)
        cancel(slurm, job)
        return [grant]

    def barred(self, options):
        """The nodes that such a job must not get, beyond what its options say."""
        return set()

    def is_disturbed(self, outcomes):
        """Whether these have left the controllers in another state."""
        return False


class Weights(Plain):
    def __init__(self, draw):
        super().__init__(draw)
        for node in self.features:
            self.layout.settings[node] += f" Weight={draw.choice([1, 1, 2, 5])}"


class Rare(Plain):
    def random_job(self):
        draw = self.draw
        nodes, few = draw.randint(1, 4), draw.randint(1, 4)
        gpus = [f"-n{nodes + few} --gpus-per-task=1", f"-n{nodes} -c{few} --gpus-per-task={draw.randint(1, 3)}",
                f"--gpus={nodes + few} --cpus-per-gpu={few}", f"--gpus={nodes + few} --ntasks-per-gpu={few}",
                f"-N{nodes} --gpus-per-node={few} --mem-per-gpu=3G"]
        others = [f"-w n{draw.randrange(24)}", f"--mincpus={draw.randint(2, 9)}", "--ntasks-per-core=1", "--overcommit",
                  "--hint=nomultithread", "--contiguous", "--spread-job", "--oversubscribe", "-m cyclic"]
        if draw.random() < 0.3:
            return draw.choice(gpus) + draw.choice(["", "", " --exclusive", " -C a"])
        options = f"{super().random_job()} {draw.choice(others)}"
        # Stock 24.11.5 crashes on this pair.
        return options.replace(" --spread-job", "") if "--gpus=" in options else options


class Reservations(Plain):
    reserved = {2, 3, 4, 5, 12, 13, 14, 21}
    asleep = reserved  # the load keeps off them

    def prepare(self, slurm):
        for name, terms in (("whole", [f"Nodes={layouts.hostlist(self.reserved)}"]),
                            ("later", ["Nodes=n[16-19]", "StartTime=now+2hours"])):
            slurm.run("scontrol", "create", "reservation", f"ReservationName={name}", "Users=root",
                      "StartTime=now-1minute", "Duration=600", *terms)

    def random_load(self):
        return [options + " -t60" for options in super().random_load()]

    def random_job(self):
        return super().random_job() + self.draw.choice([" -t60", " -t300", " -t60 --reservation=whole"])

    def barred(self, options):
        if "--reservation" in options:
            return set(self.features) - self.reserved
        return self.reserved | (set(range(16, 20)) if "-t300" in options else set())


class Gang(Plain):
    settings = [*Plain.settings, "PreemptMode=GANG", "SchedulerTimeSlice=60000"]
    partitions = ["PartitionName=shared Nodes=ALL OverSubscribe=FORCE:2"]
    load_options = "-p shared"
    busy_share = 0.8

    def random_job(self):
        return super().random_job() + " -p shared"


class Preemption(Plain):
    settings = [*Plain.settings, "PreemptType=preempt/partition_prio", "PreemptMode=CANCEL"]
    partitions = ["PartitionName=urgent Nodes=ALL PriorityTier=2"]
    busy_share = 0.8
    preempted = False

    def random_job(self):
        return super().random_job() + " -p urgent"

    def outcome(self, slurm, options):
        # The attempt that preempts does not start the job.
        preempted = False
        while True:
            before = slurm.run("squeue", "-h", "-o", "%i")
            outcome = super().outcome(slurm, options)
            if slurm.run("squeue", "-h", "-o", "%i") == before:
                break
            preempted = self.preempted = True
            settle(slurm)
            if outcome != WAITS:
                break
        return outcome if isinstance(outcome, str) else [outcome[0]._replace(preempted=preempted)]

    def is_disturbed(self, outcomes):
        preempted, self.preempted = self.preempted, False
        return preempted


class Cloud(Plain):
    settings = [*Plain.settings, "SuspendProgram=/bin/true", "ResumeProgram=/bin/true", "SuspendTime=60000",
                "ResumeTimeout=60000", "MaxNodeCount=40", "TreeWidth=65533", "PrivateData=cloud"]
    asleep = frozenset({1, 6, 7, 8, 9, 10, 11, 17, 24, 25})

    def __init__(self, draw):
        super().__init__(draw)
        for node in self.asleep.intersection(self.features):
            self.layout.settings[node] += " State=CLOUD"
        self.features.update({24: "a", 25: "a"})

    def prepare(self, slurm):
        slurm.run("scontrol", "create", "NodeName=n[24-25]", "CPUs=16", "RealMemory=32000", "Features=a", "State=CLOUD")

    def is_disturbed(self, outcomes):
        return any(self.asleep.intersection(each[0].nodes) for each in outcomes if isinstance(each, list))


class Arrays(Plain):
    """One task at a time, since the second would not find the same state."""
    settings = [*Plain.settings, "SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1"]

    def random_job(self):
        return super().random_job() + " --array=1-3%1"

    def submit(self, slurm, options):
        return slurm.run("sbatch", "--parsable", *options.split(), "--wrap=true").strip()

    def started_parts(self, slurm, job):
        return slurm.run("squeue", "-h", "-j", job, "-t", "CF,R", "-o", "%A").split()

    def cycles(self, slurm):
        return int(re.findall(r"Total cycles: *(\d+)", slurm.run("sdiag"))[0])

    def outcome(self, slurm, options):
        try:
            job = self.submit(slurm, options)
        except Refusal:
            return REFUSED
        enough = self.cycles(slurm) + 2
        wait_for(lambda: self.started_parts(slurm, job) or self.cycles(slurm) >= enough)
        grants = [grant_of(slurm, part) for part in sorted(self.started_parts(slurm, job), key=int)]
        cancel(slurm, job)
        return grants or WAITS


class Heterogeneous(Arrays):
    """Each component has half of every leaf, since otherwise the first would change the second's state."""
    settings = ["SchedulerParameters=bf_interval=1"]
    partitions = [f"PartitionName={name} Nodes={layouts.hostlist(range(first, 24, 2))}"
                  for first, name in enumerate(["even", "odd"])]
    busy_share = 0.25

    def random_job(self):
        return f"-p even {self.random_size()} : -p odd {self.random_size()}"

    def submit(self, slurm, options):
        (slurm.folder / "script").write_text("#!/bin/sh\n")
        return slurm.run("sbatch", "--parsable", *options.split(), str(slurm.folder / "script")).strip()

    def cycles(self, slurm):
        # Backfill skips its turn when nothing has changed.
        slurm.run("scontrol", "update", "PartitionName=all", "State=UP")
        time.sleep(0.2)
        return int(re.findall(r"Total cycles: *(\d+)", slurm.run("sdiag"))[1])


WORLDS = {world.__name__.lower(): world
          for world in (Plain, Weights, Rare, Reservations, Gang, Preemption, Cloud, Arrays, Heterogeneous)}
