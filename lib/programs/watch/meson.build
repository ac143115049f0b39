executable('espalier-watch', 'cleaning.cpp', 'main.cpp', 'slurm_link.cpp',
  link_with: channel_library,
  dependencies: [enforce_dep, libslurm],
  install: true,
  install_dir: plugin_dir,
  install_rpath: plugin_rpath)
