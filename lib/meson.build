lib_include = include_directories('.')

foreach part : ['topology', 'reserve', 'policy', 'enforce', 'cli', 'cli/rsh']
  subdir(part)
endforeach
