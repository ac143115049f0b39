topology_file_readers = files('conf_lines.cpp', 'hosts.cpp', 'ibnetdiscover.cpp', 'import.cpp',
  'topology_conf.cpp', 'tree_checks.cpp')
