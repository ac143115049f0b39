executable('espalier-store', 'main.cpp', 'database.cpp',
  link_with: accounting_library,
  dependencies: [policy_dep, libslurm],
  override_options: ['optimization=1', 'debug=false'],
  install: true,
  install_dir: plugin_dir,
  install_rpath: plugin_rpath)
