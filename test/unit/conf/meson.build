test('conf', executable('conf-test',
  'parser_test.cpp',
  'readers_test.cpp',
  dependencies: [conf_dep, unit_test],
  override_options: ['optimization=0', 'debug=false']))
