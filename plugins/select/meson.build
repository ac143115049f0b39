shared_module('select_cons_tres', 'select_cons_tres.c',
  name_prefix: '',
  dependencies: shadow_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir)
