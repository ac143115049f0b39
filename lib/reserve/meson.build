# The policy library links to this one, so the helpers that both use are built in here, unexported.
reserve_helpers = static_library('reserve-helpers',
  '../policy/file_io.cpp', '../policy/suggest.cpp', '../policy/text.cpp',
  include_directories: lib_include,
  dependencies: fmt,
  gnu_symbol_visibility: 'hidden')

reserve_library = shared_library('espalier-reserve',
  'among.cpp',
  'core_choice.cpp',
  'devices.cpp',
  'layout.cpp',
  'ledger.cpp',
  'lstopo_text.cpp',
  'membership.cpp',
  'plan.cpp',
  'pool_scope.cpp',
  'queueing.cpp',
  'share_maker.cpp',
  'view.cpp',
  include_directories: lib_include,
  link_with: reserve_helpers,
  dependencies: [fmt, dependency('hwloc', version: '>= 2.4')],
  version: meson.project_version(),
  soversion: 0,
  install: true)

reserve_dep = declare_dependency(link_with: reserve_library, include_directories: lib_include,
  dependencies: fmt)
