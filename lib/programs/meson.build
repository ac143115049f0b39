foreach program : ['espalier', 'mpi', 'rsh', 'watch']
  subdir(program)
endforeach
