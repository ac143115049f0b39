foreach name, id : topology_ids
  shared_module('topology_' + name, 'topology.c',
    name_prefix: '',
    c_args: ['-DTOPOLOGY_NAME="@0@"'.format(name), '-DTOPOLOGY_ID=@0@'.format(id)],
    dependencies: shadow_dep,
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: plugin_dir)
endforeach
