schedule_library = static_library('espalier-schedule',
  'admission.cpp', 'best_trial.cpp', 'cluster.cpp', 'confinement.cpp', 'fit.cpp', 'job_spec.cpp',
  'restriction.cpp', 'room.cpp', 'sharing.cpp', 'span_wait.cpp', 'terms.cpp',
  include_directories: lib_include,
  dependencies: policy_dep,
  pic: true)

schedule_dep = declare_dependency(link_with: schedule_library, dependencies: policy_dep)
