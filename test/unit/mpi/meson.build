test('mpi', executable('mpi-test',
  'launch_test.cpp',
  'rsh_test.cpp',
  'stack_environment_test.cpp',
  link_with: [rsh_library, mpi_library, base_library],
  include_directories: lib_include,
  dependencies: [fmt, unit_test],
  cpp_pch: test_headers,
  override_options: ['optimization=0', 'debug=false']))
