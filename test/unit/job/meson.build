test('job', executable('job-test',
  'options_test.cpp',
  'record_test.cpp',
  'span_test.cpp',
  'summary_test.cpp',
  dependencies: [policy_dep, unit_test],
  cpp_pch: test_headers,
  override_options: ['optimization=0', 'debug=false']))
