test('enforce', executable('enforce-test', 'cgroup_test.cpp',
  dependencies: [enforce_dep, catch, catch_main],
  override_options: ['optimization=0', 'debug=false']))
