test('policy', executable('policy-test',
  'job_record_test.cpp',
  'policy_store_test.cpp',
  'policy_test.cpp',
  'refusal_test.cpp',
  'span_test.cpp',
  cpp_args: '-DEXAMPLE_POLICY="@0@"'.format(meson.project_source_root() / 'config/espalier.yaml'),
  dependencies: [policy_dep, catch, catch_main],
  override_options: ['optimization=0', 'debug=false']))
