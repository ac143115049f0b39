schedule_library = static_library('espalier-schedule',
  'cluster.cpp', 'job_spec.cpp', 'pool_refusal.cpp', 'refusal.cpp', 'terms.cpp',
  include_directories: lib_include,
  dependencies: policy_dep,
  pic: true)

schedule_dep = declare_dependency(link_with: schedule_library, dependencies: policy_dep)
