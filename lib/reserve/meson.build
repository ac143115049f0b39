reserve_library = shared_library('espalier-reserve',
  'among.cpp', 'ledger.cpp', 'membership.cpp', 'queueing.cpp', 'view.cpp',
  include_directories: lib_include,
  dependencies: [fmt, dependency('hwloc')],
  soversion: 0,
  install: true)

reserve_dep = declare_dependency(link_with: reserve_library, include_directories: lib_include,
  dependencies: fmt)
