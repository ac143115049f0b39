# Core pools. Copy what you need into espalier.yaml.
#
# The site: nodes of 8 cores, all of them in partitions one, two and three. Partition one owns a
# core on every node, and two and three share the other seven, in any order of submission.
#
# So that a pending job on one side does not delay the other, slurm.conf also has:
#   PartitionName=one Nodes=ALL PriorityTier=2
#   SchedulerParameters=bf_min_prio_reserve=2

pools:
  - name: special
    cores: 1                 # on each node, with its hardware threads
    memory: 2G               # on each node; without it, the core's share of the node's
    partitions: [one]        # whose it is; also: qos, accounts, users, gres

    # The other keys. A job must match every selector that is given.
    #nodes: n[0-15]          # without it, the nodes of its partitions
    #confine: true           # false: members may use the other cores too
    #exclusive_jobs: keep    # yield: an exclusive job gets the pool's cores and memory as well
    #lend: {partitions: [two], max_time: 30}    # their short jobs may borrow an idle core

  # Each GPU owns a core and some memory, for the job that holds it. They are on its socket, by
  # Cores= in gres.conf or by the node's layout from `lstopo --disallowed gpu-node.xml`.
  #- name: feeders
    #cores_per_gpu: 1
    #memory_per_gpu: 1G
    #gres: [gpu]             # or one type: gpu:a100
    #hwloc: gpu-node.xml     # beside espalier.yaml

  # A core for jobs that ask for it with --core-pool=debug.
  #- name: debug
    #cores: 1
    #on_request: true
