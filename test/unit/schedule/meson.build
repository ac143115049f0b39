test('schedule', executable('schedule-test',
  'admission_test.cpp',
  'best_trial_test.cpp',
  'confinement_test.cpp',
  'fit_test.cpp',
  'room_test.cpp',
  'sharing_test.cpp',
  'span_wait_test.cpp',
  'terms_test.cpp',
  dependencies: [schedule_dep, unit_test],
  cpp_pch: test_headers,
  override_options: ['optimization=0', 'debug=false']))

test('prediction', executable('prediction-test',
  'prediction/obstacles_test.cpp',
  'prediction/predict_test.cpp',
  'prediction/request_test.cpp',
  dependencies: [prediction_dep, unit_test],
  override_options: ['optimization=0', 'debug=false']))
