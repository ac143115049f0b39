memory_compat = static_library('espalier-memory-compat',
  '../../compat/memory_calls.c',
  '../../compat/memory_step.c',
  c_args: compat_args,
  include_directories: plugin_include,
  dependencies: slurm,
  gnu_symbol_visibility: 'hidden',
  pic: true)

memory_shared = static_library('espalier-memory-shared', 'channel.cpp', 'job_state.cpp',
  include_directories: [plugin_include, lib_include],
  dependencies: fmt,
  link_with: memory_compat,
  gnu_symbol_visibility: 'hidden',
  pic: true)

spank_parts += files('hooks.cpp', 'watcher_process.cpp')
spank_dependencies += [declare_dependency(link_with: memory_shared), threads, dl]

executable('espalier-watch', 'watcher_main.cpp', 'watcher_slurm.cpp', 'watcher_cleaning.cpp',
  include_directories: plugin_include,
  link_with: memory_shared,
  dependencies: [enforce_dep, cc.find_library('slurm')],
  install: true,
  install_dir: plugin_dir,
  install_rpath: plugin_rpath)
