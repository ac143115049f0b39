# The folders that a job's MPI stack puts first in PATH.
mpi_dir = get_option('libdir') / 'espalier' / 'mpi'
up_to_prefix = ''
foreach part : (mpi_dir / 'launchers').split('/')
  up_to_prefix += '../'
endforeach
foreach name : ['ssh', 'rsh', 'scp']
  install_symlink(name, install_dir: mpi_dir / 'launchers',
    pointing_to: up_to_prefix + get_option('bindir') / 'espalier-rsh')
endforeach

install_data('system-command', install_dir: mpi_dir, install_mode: 'rwxr-xr-x')
foreach kind : ['openmpi', 'mpich']
  foreach name : ['mpirun', 'mpiexec', 'mpicc', 'mpicxx', 'mpic++', 'mpif77', 'mpif90', 'mpifort']
    install_symlink(name, install_dir: mpi_dir / kind, pointing_to: '../system-command')
  endforeach
endforeach

executable('espalier-mpirun', 'openmpi_front.cpp',
  link_with: [mpi_library, process_library, base_library],
  include_directories: lib_include,
  dependencies: fmt,
  install: true,
  install_dir: mpi_dir)
foreach name : ['mpirun', 'mpiexec']
  install_symlink(name, install_dir: mpi_dir / 'openmpi-front', pointing_to: '../espalier-mpirun')
endforeach

install_data('bash-env.bash', 'profile.sh', install_dir: mpi_dir)
