conf_library = static_library('espalier-conf',
  'conf_lines.cpp', 'hosts.cpp', 'ibnetdiscover.cpp', 'import.cpp', 'topology_conf.cpp',
  'tree_checks.cpp',
  include_directories: lib_include,
  dependencies: fmt,
  pic: true)

conf_dep = declare_dependency(link_with: conf_library, dependencies: [fmt, topology_dep])
