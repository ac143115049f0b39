test('job', executable('job-test',
  'options_test.cpp',
  'record_test.cpp',
  'span_test.cpp',
  dependencies: [policy_dep, unit_test],
  override_options: ['optimization=0', 'debug=false']))
