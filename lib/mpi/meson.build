mpi_library = static_library('espalier-mpi',
  'environment.cpp', 'fill.cpp', 'launchers.cpp', 'openmpi_defaults.cpp', 'own_mpi.cpp',
  'node_counts.cpp', 'order_environment.cpp', 'rank_numbers.cpp',
  'program_files.cpp', 'selector.cpp', 'stack_environment.cpp', 'stacks.cpp', 'step_pmi.cpp',
  include_directories: lib_include,
  cpp_pch: standard_headers,
  dependencies: fmt,
  pic: true)
