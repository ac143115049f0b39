conf_library = static_library('espalier-conf',
  'conf_file.cpp', 'conf_lines.cpp', 'hosts.cpp', 'ibnetdiscover.cpp', 'import.cpp',
  'parser_answer.cpp', 'parser_findings.cpp', 'topology_conf.cpp', 'topology_yaml.cpp',
  'tree_checks.cpp',
  'history/reader.cpp', 'history/sacct_header.cpp', 'history/sacct_row.cpp', 'history/swf.cpp',
  'history/times.cpp',
  include_directories: lib_include,
  cpp_pch: standard_headers,
  dependencies: [fmt, yaml],
  pic: true)

conf_dep = declare_dependency(link_with: [conf_library, base_library],
  dependencies: [fmt, yaml, topology_dep])
