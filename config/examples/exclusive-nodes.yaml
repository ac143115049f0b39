# Whole nodes by policy, as if each job had passed --whole-nodes. Copy what you need into
# espalier.yaml. Where two rules cover a partition, `always` wins.

exclusive:
  # A job that can start on one node may share it; placed on several, it gets them whole.
  - partitions: [mpi]
    when: multi-node

  # Every job gets its nodes whole, with all their memory. Without `partitions`, a rule covers all.
  - partitions: [benchmark]
    when: always
