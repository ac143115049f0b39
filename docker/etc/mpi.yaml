mpi:
  stacks:
    openmpi:
      kind: openmpi
      prefix: /usr
      # The nodes claim more cores than the host has: ranks cannot be bound, and must take turns.
      env: {OMPI_MCA_mpi_yield_when_idle: 1, PRTE_MCA_hwloc_default_binding_policy: none}
    mpich: {kind: mpich, prefix: /usr}
