test('schedule', executable('schedule-test',
  'confinement_test.cpp',
  'room_test.cpp',
  'sharing_test.cpp',
  dependencies: [schedule_dep, unit_test],
  override_options: ['optimization=0', 'debug=false']))
