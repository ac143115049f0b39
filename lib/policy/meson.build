# It exports base, mpi and job as well: installed headers declare parts of them, and all that links
# to this library shares the one copy.
policy_library = shared_library('espalier-policy',
  'exclusive_section.cpp', 'memory_section.cpp', 'mpi_section.cpp', 'names.cpp',
  'placement_section.cpp', 'policy.cpp', 'policy_file.cpp', 'policy_store.cpp', 'pools_section.cpp',
  'stack_section.cpp', 'yaml_tree.cpp', 'yaml_value.cpp',
  link_whole: [base_library, job_library, mpi_library],
  include_directories: lib_include,
  cpp_pch: standard_headers,
  dependencies: [fmt, yaml, reserve_dep, topology_dep],
  version: meson.project_version(),
  soversion: 2,
  install: true,
  install_rpath: '$ORIGIN')

policy_dep = declare_dependency(link_with: policy_library, include_directories: lib_include,
  dependencies: [fmt, reserve_dep, topology_dep])
