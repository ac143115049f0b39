lib_include = include_directories('.')

foreach part : ['topology', 'reserve', 'policy', 'enforce']
  subdir(part)
endforeach
