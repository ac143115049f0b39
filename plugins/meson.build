plugin_dir = get_option('libdir') / 'espalier'
plugin_include = include_directories('.')
# Relative, so that an installed tree runs from any prefix.
plugin_rpath = '$ORIGIN:$ORIGIN/..'

subdir('compat')
foreach part : ['controller', 'select', 'topology', 'job_submit', 'spank']
  subdir(part)
endforeach
