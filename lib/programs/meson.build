foreach program : ['espalier', 'rsh', 'watch']
  subdir(program)
endforeach
