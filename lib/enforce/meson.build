enforce_library = shared_library('espalier-enforce',
  'alarms.cpp',
  'hierarchy.cpp',
  'job_cgroup.cpp',
  'kernel_log.cpp',
  'kernel_text.cpp',
  'messages.cpp',
  'processes.cpp',
  'shared_memory.cpp',
  'watch.cpp',
  # A watcher runs beside every job, and should not load YAML and hwloc for these two.
  '../policy/memory/facts.cpp',
  '../policy/text.cpp',
  include_directories: lib_include,
  dependencies: [fmt, dependency('libcgroup')],
  version: meson.project_version(),
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN')

enforce_dep = declare_dependency(link_with: enforce_library, include_directories: lib_include,
  dependencies: fmt)
