test('schedule', executable('schedule-test',
  'pool_refusal_test.cpp',
  'refusal_test.cpp',
  'terms_test.cpp',
  dependencies: [schedule_dep, unit_test],
  override_options: ['optimization=0', 'debug=false']))
