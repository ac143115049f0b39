controller_parts = []
controller_compat = []
foreach part : ['memory', 'mpi']
  subdir(part)
endforeach

compat_lib = static_library('espalier-compat', compat_sources, controller_compat,
  c_args: compat_args,
  include_directories: plugin_include,
  dependencies: [slurm, dl],
  gnu_symbol_visibility: 'hidden',
  pic: true)

# Opened only inside slurmctld, which provides the symbols that it leaves undefined.
controller_lib = shared_library('espalier-controller',
  'admission.cpp', 'alarm.cpp', 'books.cpp', 'callbacks.cpp', 'fit.cpp', 'housekeeping.cpp',
  'inventory.cpp', 'job_fields.cpp', 'job_notes.cpp', 'job_shape.cpp', 'job_view.cpp', 'narrowing.cpp',
  'offers.cpp', 'scheduling.cpp', 'shortlist.cpp', 'site.cpp', 'trials.cpp', 'update.cpp',
  controller_parts,
  include_directories: plugin_include,
  dependencies: [policy_dep, topology_dep, threads, dl],
  link_whole: compat_lib,
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  override_options: ['b_lundef=false'],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir,
  install_rpath: plugin_rpath)
