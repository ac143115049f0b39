foreach program : ['espalier', 'mpi', 'rsh', 'store', 'watch']
  subdir(program)
endforeach
