base_library = static_library('espalier-base',
  'files.cpp', 'memory_size.cpp', 'suggest.cpp', 'text.cpp',
  include_directories: lib_include,
  dependencies: fmt,
  pic: true)

# Apart from the rest, which goes whole into shared objects that start no process.
process_library = static_library('espalier-process', 'process.cpp',
  include_directories: lib_include,
  dependencies: fmt,
  pic: true)
