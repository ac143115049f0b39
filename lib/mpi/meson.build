mpi_library = static_library('espalier-mpi',
  'environment.cpp', 'fill.cpp', 'selector.cpp', 'stack_environment.cpp', 'stacks.cpp',
  include_directories: lib_include,
  dependencies: fmt,
  pic: true)
