lib_include = include_directories('.')

subdir('policy')
subdir('topology')
