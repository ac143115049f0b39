subdir('jobs')

cpp = meson.get_compiler('cpp')
foreach header : ['CLI/CLI.hpp', 'nlohmann/json.hpp']
  cpp.has_header(header, required: true)
endforeach

# Only Slurm's public headers. A site's own libslurm is found through LDFLAGS.
libslurm = declare_dependency(
  compile_args: get_option('slurm_source') == '' ? [] : ['-isystem', get_option('slurm_source')],
  include_directories: include_directories('../../plugins'),
  dependencies: cpp.find_library('slurm'))

# Optimising CLI11 takes minutes and gains nothing.
command_line = static_library('espalier-command-line', 'command_line.cpp',
  dependencies: policy_dep,
  override_options: ['optimization=0', 'debug=false'])

cli_dependencies = [policy_dep, libslurm, job_command_dependencies]
cli_library = static_library('espalier-cli',
  'check/command.cpp',
  'cluster.cpp',
  'commands.cpp',
  'completion.cpp',
  'controller.cpp',
  'findings_report.cpp',
  'hostlist.cpp',
  'input.cpp',
  'inventory.cpp',
  'report.cpp',
  'site_policy.cpp',
  'terminal.cpp',
  'version.cpp',
  job_command_sources,
  cpp_args: '-DESPALIER_VERSION="@0@"'.format(meson.project_version()),
  dependencies: cli_dependencies,
  override_options: ['optimization=1', 'debug=false'])
cli_dep = declare_dependency(link_with: cli_library, dependencies: cli_dependencies)

# Relative, so that an installed tree runs from any prefix.
up_from_bindir = []
foreach part : get_option('bindir').split('/')
  up_from_bindir += '..'
endforeach

executable('espalier', 'main.cpp',
  link_with: command_line,
  dependencies: cli_dep,
  install: true,
  install_rpath: '$ORIGIN' / '/'.join(up_from_bindir) / get_option('libdir'))

install_data('../../config/completion.bash',
  rename: 'espalier',
  install_dir: get_option('datadir') / 'bash-completion/completions')
