rsh_logic = files('frames.cpp', 'ssh_call.cpp')

# Without the policy library and all that it loads: a launch starts this twice for each node.
executable('espalier-rsh',
  'job_node.cpp', 'local_end.cpp', 'main.cpp', 'remote_end.cpp', rsh_logic,
  link_with: [process_library, base_library],
  include_directories: lib_include,
  dependencies: [fmt, threads],
  install: true)

# The folders that a job's MPI stack puts first in PATH.
mpi_dir = get_option('libdir') / 'espalier' / 'mpi'
up_to_prefix = ''
foreach part : (mpi_dir / 'launchers').split('/')
  up_to_prefix += '../'
endforeach
foreach name : ['ssh', 'rsh']
  install_symlink(name, install_dir: mpi_dir / 'launchers',
    pointing_to: up_to_prefix + get_option('bindir') / 'espalier-rsh')
endforeach

install_data('system-command', install_dir: mpi_dir, install_mode: 'rwxr-xr-x')
foreach kind : ['openmpi', 'mpich']
  foreach name : ['mpirun', 'mpiexec', 'mpicc', 'mpicxx', 'mpic++', 'mpif77', 'mpif90', 'mpifort']
    install_symlink(name, install_dir: mpi_dir / kind, pointing_to: '../system-command')
  endforeach
endforeach
