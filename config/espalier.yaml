# Espalier's policy. It goes beside slurm.conf and is read at start and at `scontrol reconfigure`.
# The file and every key are optional; as it stands it gives the defaults.
# docs/configuration.md is the reference.

# active:  place jobs
# observe: place them as stock Slurm does, and log what would change
# off:     only forward to Slurm's own plugins
mode: active

placement:
  # Names that users may give to --span, from the leaf switches up.
  #levels: [leaf, pod, core]

  # first:          keep to the lowest node Weight at which the job fits, as stock Slurm does
  # after-switches: prefer fewer switches, and low Weight only among equals
  weights: first

  # The span of jobs that give no --span. best@10 makes each wait up to ten minutes for the level
  # that it would get on an idle cluster.
  default_span: none

  # The longest that any job waits for its span, written like --time: 4:00:00, for example.
  max_wait: none

  # slurm: number ranks by the nodes' names
  # tree:  number them along the switch tree, as --rank-order=tree does
  rank_order: slurm

  # Other values for single partitions. `enabled: false` leaves the placement to Slurm.
  #partitions:
    #mpi: {default_span: pod@30, max_wait: 1-00:00:00}
    #serial: {enabled: false}

# Cores and memory that only some jobs get. See docs/pools.md and examples/pools.yaml.
#pools:
  #- {name: special, cores: 1, memory: 2G, partitions: [serial]}

# Whole nodes by policy. See docs/exclusive-nodes.md.
#exclusive:
  #- {partitions: [mpi], when: multi-node}

# What follows when a job passes its memory. See docs/memory.md for what Slurm needs.
#memory: {on_oom: job, warn_at: 90%, clean_shm: false}

# Keep each job's placement, options, wait and memory facts in slurmdbd. See docs/monitoring.md.
#accounting: true

# The MPI installations that --mpi-stack can name. See docs/mpi.md.
#mpi:
  #stacks: {openmpi: {kind: openmpi, prefix: /usr}}
