topology_file_readers = files('conf_lines.cpp', 'topology_conf.cpp', 'tree_checks.cpp')
