test('enforce', executable('enforce-test', 'cgroup_test.cpp',
  dependencies: [enforce_dep, unit_test],
  override_options: ['optimization=0', 'debug=false']))
