rsh_library = static_library('espalier-rsh', 'caller_variables.cpp', 'frames.cpp', 'ssh_call.cpp',
  include_directories: lib_include,
  dependencies: fmt)

# Without the policy library and all that it loads: a launch starts this twice for each node.
executable('espalier-rsh',
  'job_node.cpp', 'local_end.cpp', 'main.cpp', 'remote_end.cpp', 'signal_relay.cpp',
  link_with: [rsh_library, mpi_library, process_library, base_library],
  include_directories: lib_include,
  dependencies: [fmt, threads],
  install: true)
