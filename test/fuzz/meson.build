executable('fuzz-parsers', 'parsers.cpp', '../../lib/cli/hostlist.cpp',
  dependencies: [policy_dep, libslurm],
  link_args: '-fsanitize=fuzzer')
