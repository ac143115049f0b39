project('slurm-espalier', 'c', 'cpp',
  version: '0.1.0',
  license: 'GPL-2.0-or-later',
  meson_version: '>= 0.61',
  default_options: ['cpp_std=c++20', 'c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'])

fmt = dependency('fmt')
yaml = dependency('yaml-cpp')
threads = dependency('threads')
dl = meson.get_compiler('c').find_library('dl')
meson.get_compiler('cpp').has_header('tl/expected.hpp', required: true)

plugin_dir = get_option('libdir') / 'espalier'
# Relative, so that an installed tree runs from any prefix.
plugin_rpath = '$ORIGIN:$ORIGIN/..'

subdir('lib')
subdir('plugins')
subdir('docs/man')
if not get_option('tests').disabled()
  subdir('test/unit')
  subdir('test/bench')
endif
if get_option('fuzzers')
  subdir('test/fuzz')
endif
