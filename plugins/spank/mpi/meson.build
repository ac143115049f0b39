spank_parts += files('fill.cpp', 'hooks.cpp', 'job_environment.cpp', 'stack.cpp')
spank_dependencies += declare_dependency(
  link_with: static_library('espalier-srun', '../../compat/mpi_srun.c',
    c_args: compat_args,
    include_directories: plugin_include,
    dependencies: [slurm, dl],
    gnu_symbol_visibility: 'hidden',
    pic: true))
