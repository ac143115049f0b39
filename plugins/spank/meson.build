spank_parts = []
spank_dependencies = [policy_dep, slurm]
foreach part : ['memory', 'mpi']
  subdir(part)
endforeach

shared_module('spank_espalier',
  'job_option.cpp',
  'spank_espalier.cpp',
  'submit_options.cpp',
  spank_parts,
  name_prefix: '',
  include_directories: plugin_include,
  dependencies: spank_dependencies,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  install: true,
  install_dir: plugin_dir,
  install_rpath: plugin_rpath)
