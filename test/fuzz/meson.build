executable('fuzz-parsers', 'parsers.cpp', '../../lib/programs/espalier/hostlist.cpp',
  dependencies: [conf_dep, policy_dep, libslurm],
  link_args: '-fsanitize=fuzzer')
