# Debian 12 has Catch2 2, a single header; Debian 13 has Catch2 3, a library.
catch = dependency('catch2', required: get_option('tests'))
if not catch.found()
  subdir_done()
endif
if catch.version().version_compare('>= 3')
  catch_main = dependency('catch2-with-main')
else
  catch_main = declare_dependency(link_with: static_library('catch-main', 'catch_main.cpp',
    override_options: ['optimization=0', 'debug=false']))
endif

unit_test = declare_dependency(include_directories: '.', dependencies: [catch, catch_main])
test_headers = meson.current_source_dir() / 'precompiled/tests.hpp'

foreach suite : ['conf', 'enforce', 'job', 'mpi', 'policy', 'reserve', 'schedule', 'topology']
  subdir(suite)
endforeach
