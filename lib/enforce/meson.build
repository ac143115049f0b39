enforce_library = shared_library('espalier-enforce',
  'alarms.cpp',
  'courier.cpp',
  'hierarchy.cpp',
  'job_cgroup.cpp',
  'job_processes.cpp',
  'kernel_log.cpp',
  'kernel_text.cpp',
  'limits.cpp',
  'messages.cpp',
  'need_gauge.cpp',
  'pause.cpp',
  'processes.cpp',
  'recipients.cpp',
  'reporter.cpp',
  'shared_memory.cpp',
  'usage_report.cpp',
  'watch.cpp',
  # Not by way of the policy library: a watcher runs beside every job, and needs no YAML or hwloc.
  link_whole: base_library,
  objects: job_library.extract_objects('memory_facts.cpp'),
  include_directories: lib_include,
  cpp_pch: standard_headers,
  dependencies: [fmt, dependency('libcgroup'), dependency('threads')],
  version: meson.project_version(),
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN')

enforce_dep = declare_dependency(link_with: enforce_library, include_directories: lib_include,
  dependencies: fmt)

# The SPANK plugin has this end of a watcher too, and should not bring libcgroup into every sbatch.
channel_library = static_library('espalier-channel', 'channel.cpp', 'presence.cpp',
  include_directories: lib_include,
  dependencies: fmt,
  gnu_symbol_visibility: 'hidden',
  pic: true)
