mpi:
  stacks:
    # The nodes claim more cores than the host has, so a rank that waits should give way.
    openmpi: {kind: openmpi, prefix: /usr, env: {OMPI_MCA_mpi_yield_when_idle: 1}}
    mpich: {kind: mpich, prefix: /usr}
