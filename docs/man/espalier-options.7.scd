espalier-options(7)

# NAME

espalier-options - what Espalier adds to sbatch, salloc and srun

# OPTIONS

*--span*=_LEVEL_[@_WAIT_]
	Wait for nodes under one switch of _LEVEL_: a number, *leaf*, one of the
	site's names, *best* or *none*. After _WAIT_, written like *--time*, take the
	best there is.

*--slice*=_N_[:_LEVEL_][,...]
	Wait for nodes in slices of _N_, each under one switch of _LEVEL_ (default:
	*leaf*). Up to three nest, widest first: *32:pod,8:leaf*. On a tree, Slurm's
	*--segment*=_N_ means the same as *--slice*=_N_.

*--balance*
	Spread the nodes evenly over the fewest leaves that hold them.

*--rank-order*=*tree*|*slurm*
	With *tree*, the ranks of srun and mpirun follow the switch tree, depth first
	from the batch script's node, unless they are given a distribution or a host
	file. Inside a job, *srun* may give *slurm* for one step.

*--core-pool*=_NAME_
	Run in this core pool.

*--whole-nodes*[=*fill*,*strict*]
	Unshared nodes with all their memory and the least waste. With *strict*, only
	nodes that no pool shares. With *fill*, a bare srun or mpirun starts a task
	for each core obtained.

*--among*=_LIST_
	Choose only among these nodes: hostlists and \* patterns, joined by |.

*--on-oom*=*task*|*step*|*job*
	What ends when the kernel kills a process for memory. Inside a job, *srun* may
	give it for one step.

*--mem-warn*=_PERCENT_[:_SIGNAL_]
	Warn once for each node on which the job reaches this share of its memory,
	and send _SIGNAL_ to its ranks there.

*--mem-report*
	At the end, print each node's peak memory beside the request, with file
	cache apart.

*--mpi-stack*=_NAME_
	Set the job up for this one of the site's MPI stacks, or for *none*.

# NOTES

Steps keep their job's options. A job submitted from inside a job does not
inherit them. The job's SystemComment shows them, and *espalier update* changes
them while it is pending.

# ENVIRONMENT

*ESPALIER_OPTIONS*
	Any of these options, as typed, for a new job. It is also read from the
	environment of a job from slurmrestd or job_submit/lua. The command line and
	#SBATCH lines win.

*ESPALIER_NODES*
	Set in a job whose ranks follow the tree: its nodes in that order, as a
	hostlist.

*ESPALIER_NODE_RANK*
	Set for each task of such a job: its node's place in that list, from 0.

# FILES

~/.mpi-selector
	The name of the stack for jobs that give no *--mpi-stack*.

# SEE ALSO

*espalier*(1), *espalier.yaml*(5), *sbatch*(1)
