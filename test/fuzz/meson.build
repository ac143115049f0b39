executable('fuzz-parsers', 'parsers.cpp',
  dependencies: cli_dep,
  link_args: '-fsanitize=fuzzer')
