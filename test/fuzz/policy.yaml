mode: observe
placement:
  levels: [leaf, pod]
  weights: after-switches
  default_span: best@10
  max_wait: 1-4:00:00
  partitions: {one: &own {enabled: false}, mpi: *own}
pools:
  - {name: a, cores: 1, memory: 1G, partitions: [one], qos: [q], accounts: [x], users: [u], nodes: "n[0-3]"}
  - {name: b, cores: 1, gres: [gpu], on_request: true, confine: false, exclusive_jobs: yield}
exclusive: [{partitions: [mpi], when: multi-node}]
memory: {on_oom: job, warn_at: 90%, clean_shm: true, partitions: [mpi]}
mpi:
  default: {stack: o, partitions: [mpi]}
  stacks:
    o: {kind: openmpi, prefix: /usr, constraint: mpi, aliases: [p], pmi: pmix, env: {A: b}}
