lib_include = include_directories('.')

subdir('topology')
subdir('policy')
