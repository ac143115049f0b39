policy_sections = []
foreach section : ['memory', 'mpi', 'pools']
  subdir(section)
endforeach

policy_library = shared_library('espalier-policy',
  'comment.cpp',
  'file_io.cpp',
  'job_options.cpp',
  'job_record.cpp',
  'placement_section.cpp',
  'policy.cpp',
  'policy_file.cpp',
  'policy_store.cpp',
  'pool_refusal.cpp',
  'refusal.cpp',
  'span.cpp',
  'suggest.cpp',
  'terms.cpp',
  'text.cpp',
  'wait.cpp',
  'yaml_tree.cpp',
  'yaml_value.cpp',
  policy_sections,
  include_directories: lib_include,
  dependencies: [fmt, yaml, reserve_dep, topology_dep],
  version: meson.project_version(),
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN')

policy_dep = declare_dependency(link_with: policy_library, include_directories: lib_include,
  dependencies: [fmt, reserve_dep, topology_dep])
