schedule_library = static_library('espalier-schedule',
  'admission.cpp', 'best_trial.cpp', 'cluster.cpp', 'confinement.cpp', 'fit.cpp', 'gentle_start.cpp', 'gpu_demand.cpp',
  'gpu_trials.cpp', 'gres_counts.cpp', 'job_spec.cpp', 'node_gres.cpp', 'wanted_shares.cpp',
  'restriction.cpp', 'room.cpp', 'sharing.cpp', 'slice_fit.cpp', 'slice_wait.cpp', 'span_wait.cpp', 'terms.cpp',
  'timeline/fit_search.cpp', 'timeline/forecast.cpp', 'timeline/planning.cpp',
  'timeline/prospect.cpp',
  include_directories: lib_include,
  cpp_pch: standard_headers,
  dependencies: policy_dep,
  pic: true)

schedule_dep = declare_dependency(link_with: schedule_library, dependencies: policy_dep)

# For programs only: inside the controller, Slurm itself is asked.
prediction_library = static_library('espalier-prediction',
  'prediction/admission.cpp', 'prediction/blockers.cpp', 'prediction/concession.cpp',
  'prediction/features.cpp', 'prediction/free_room.cpp', 'prediction/gpu_room.cpp',
  'prediction/job_usage.cpp', 'prediction/licences.cpp', 'prediction/load.cpp',
  'prediction/load_trials.cpp', 'prediction/plain_job.cpp', 'prediction/predict.cpp',
  'prediction/partition_room.cpp', 'prediction/slurm_defaults.cpp', 'prediction/usage_limits.cpp',
  include_directories: lib_include,
  dependencies: schedule_dep,
  override_options: ['optimization=1', 'debug=false'])

prediction_dep = declare_dependency(link_with: prediction_library, dependencies: schedule_dep)

# For programs only, too. A replay makes millions of decisions, so it is optimised in full.
history_library = static_library('espalier-history',
  'history/calendar.cpp', 'history/history.cpp', 'history/locality.cpp', 'history/node_size.cpp',
  'history/node_use.cpp', 'history/queue_model.cpp', 'history/records.cpp', 'history/replay.cpp',
  'history/tightest_leaf.cpp', 'history/workload.cpp',
  include_directories: lib_include,
  cpp_pch: standard_headers,
  dependencies: schedule_dep)

history_dep = declare_dependency(link_with: history_library, dependencies: schedule_dep)
