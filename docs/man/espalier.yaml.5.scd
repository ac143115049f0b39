espalier.yaml(5)

# NAME

espalier.yaml - Espalier's site policy

# DESCRIPTION

The file is beside slurm.conf, and is read when that is. It and every section are
optional. If it is broken or missing, the controller uses its copy of the last
one that it accepted; an empty file drops the policy. *espalier check* finds
mistakes beforehand.

# KEYS

*mode*
	*active* (the default), *observe* to log what would change, or *off*.

*placement*
	*levels*: names for *--span*, from the leaves up. *weights*: *first* (the
	default) or *after-switches*. *default_span*: for jobs that give none.
	*max_wait*: caps every span's wait. *rank_order*: *slurm* (the default) or
	*tree*, for jobs that give no *--rank-order*. *partitions*: for each partition,
	any of the last four, and *enabled*.

*pools*
	A list. Each has a *name*, and *cores* and optionally *memory* on each node.
	Its members match all of *partitions*, *qos*, *accounts*, *users* and *gres*.
	*nodes*: a hostlist. *on_request*: only for *--core-pool*. *confine*: members
	get nothing else (the default). *exclusive_jobs*: *keep* (the default) or
	*yield*. *hwloc*: a file of lstopo XML. *cores_per_gpu* and *memory_per_gpu*:
	in place of *cores* and *memory*, what each GPU of *gres* owns, for the job
	that holds it. *lend*: jobs of these *partitions* and *qos* may borrow what is
	idle, if their time limit is at most *max_time* or members can preempt them.

*exclusive*
	A list of rules that apply *--whole-nodes* in their *partitions*. *when*:
	*always* (the default) or *multi-node*.

*memory*
	*on_oom* and *warn_at*: the defaults for *--on-oom* and *--mem-warn*.
	*clean_shm*: remove the shared memory that a user's last job on a node leaves.
	*partitions*: where the section holds.

*mpi*
	*stacks*: for each name, its *kind* (*openmpi*, *mpich* or *intel*) and
	*prefix*, and optionally *constraint*, *aliases*, *pmi* and *env*. *default*:
	a *stack*, and the *partitions* in which jobs get it unasked.

*accounting*
	*true* stores each job's SystemComment in slurmdbd when it ends, with its wait
	for its span, for *sacct*(1) and *espalier explain*. The default is *false*.

# EXAMPLE

```
placement: {levels: [leaf, pod], default_span: best@10}
pools:
  - {name: special, cores: 1, partitions: [one]}
memory: {on_oom: job, warn_at: 90%}
mpi:
  stacks:
    openmpi: {kind: openmpi, prefix: /usr}
```

# SEE ALSO

*espalier*(1), *espalier-options*(7), *slurm.conf*(5)
