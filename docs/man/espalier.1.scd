espalier(1)

# NAME

espalier - check, see and question a Slurm cluster that runs Espalier

# SYNOPSIS

*espalier* _COMMAND_ [_OPTION_...]

# DESCRIPTION

Every command takes *--help*, which has examples, and *--json*. *--version* also
names the Slurm that the program was built for. Commands run with the caller's
own rights in Slurm.

# COMMANDS

## check

Checks slurm.conf, gres.conf, cgroup.conf, topology.conf or topology.yaml,
plugstack.conf, PAM, espalier.yaml and the plugins' Slurm version, and prints
each finding as _FILE_:_LINE_: _severity_: _cause_; _remedy_. Slurm's files go to
the installed Slurm's own parser: what would stop slurmctld is an *error*, and
what it would only log is a *warning*. It needs no controller. If one answers,
queued jobs that the pools would leave no room are listed.

*--topology* _FILE_, *--config* _FILE_
	Check only this topology.conf or topology.yaml, or this espalier.yaml.

*--slurm-version* _X.Y.Z_
	Check the plugins against this Slurm, ahead of an upgrade.

*--pam-dir* _DIR_
	In place of /etc/pam.d.

## setup

Prints the lines that the site still needs, and the order of rolling them out.
It changes nothing.

## map

Draws the fabric with its load, GPUs and pools. It takes the *OFFLINE OPTIONS*.

*--job* _JOB_
	Mark this job's nodes.

*-p*, *--partition* _NAME_
	Show only this partition's nodes, in its tree.

*--switch* _NAME_
	Show only what is under this switch.

*--svg* _FILE_
	Write a picture instead.

*--lines* _N_
	Show as much detail as fits _N_ lines; the default is 50.

## explain JOB

For a running job, its placement beside the best on an empty cluster. For a
pending one, what is in its way, the best on offer now, and what would start it
sooner. For an ended one, where it ran, its options and any kill for memory.

In the way may be running jobs, a limit of its partition, QOS or association, a
licence, a reservation, a dependency, a hold, nodes out of service, or a job
ahead in the queue. Each is named with its figures. Where only Slurm can judge
whether the job fits, a line *unsure* says why.

## update JOB

Changes a pending job's *espalier-options*(7), keeping its place in the queue.

*--drop* _NAMES_
	Take these options away.

## place

Says where a job would go. It takes *espalier-options*(7), the *OFFLINE OPTIONS*,
and the options of *sbatch*(1). Those that do not bear on where a job goes are
ignored; *--clusters*, *--cluster-constraint*, *--uid* and *--gid* are refused.

On a running cluster the controller answers, and any licence or limit that the
job would wait for is named. Offline, the answer follows slurm.conf's nodes,
GPUs, licences and partitions, and the policy. For a job that would be refused,
or could never fit, the exit status is 1.

## pools

Shows each core pool's size, cores and use, what each GPU owns, and what is lent.

## metrics

Prints gauges in Prometheus' text format, for node_exporter's text collector:
the free nodes and CPUs of each partition, the largest job that fits on each
level, the levels of running jobs, pools and loans, and the jobs that wait only
for a span or a slice.

## hosts [JOB]

Prints a running job's nodes in tree order, one a line. The default is the job
that it runs in.

*--slots*[=*hydra*]
	Add each node's tasks: "n1 slots=4" for Open MPI and DeepSpeed, or "n1:4" for
	MPICH and Intel MPI.

## report

Shows how past jobs lay in the tree against the best possible: by jobs and by
node-hours, for each level, size and partition, over time, and the worst cases.
With Espalier's records it adds waits for spans, pools' use and kills for memory.
The cluster need not run Espalier. It takes *--topology*, *--config* and *--cores*
of the *OFFLINE OPTIONS*.

*--since* _TIME_, *--until* _TIME_
	Only jobs that started between these: 2026-01-31, 2026-01-31T12:00 or
	now-7days. From slurmdbd, the default is the last 30 days.

*--from* _FILE_
	Read this output of *sacct -P*, which may be compressed with gzip, in place
	of slurmdbd. Rows that are left out are counted.

*--html* _FILE_
	Also write one self-contained page with plots.

## replay

Shows what Espalier would have done with the same jobs: at their recorded starts,
and through a model of the queue with backfill. It sets locality beside waits and
utilization, and says what it assumes. It takes the options of *report*; *--from*
also reads the Standard Workload Format, on nodes of *--cores* processors.

*--span* _SPAN_
	Add a run in which all jobs have this span. It may be given several times.
	The baseline, *none*, is always there.

## import ibnetdiscover FILE

Prints a topology.conf. Warnings say what was left out.

*--adapters* _PATTERN_
	Keep only adapters whose name or description matches one of these globs,
	joined by commas or |.

## mpi list, mpi use NAME, mpi env [NAME]

List the site's MPI stacks; make one the default of your jobs; print shell lines
that put its compilers first in PATH.

# OFFLINE OPTIONS

*--topology* _FILE_
	Work from this topology.conf or topology.yaml, without a controller.

*--config* _FILE_
	The espalier.yaml; the default is the site's.

*--cores* _N_
	Each node's cores. The default is what slurm.conf says of them, or else 1.

*--busy* _NODES_
	The nodes that are in use.

# ENVIRONMENT

*SLURM_CONF*
	Where slurm.conf is. The site's other files are beside it.

*ESPALIER_OPTIONS*
	*place* reads it as sbatch would.

*NO_COLOR*
	No colour, even on a terminal.

# EXIT STATUS

0 for success, 1 for an error found or a failure, 2 for a wrong call.

# SEE ALSO

*espalier-options*(7), *espalier.yaml*(5), *espalier-rsh*(1)
