lib_include = include_directories('.')
standard_headers = meson.current_source_dir() / 'base/precompiled/standard.hpp'

foreach part : ['base', 'topology', 'conf', 'reserve', 'mpi', 'job', 'policy', 'schedule', 'enforce',
                'slurm', 'programs']
  subdir(part)
endforeach

# What other programs may use. A later release must keep all that these declare.
public_headers = {
  'topology': ['fabric.hpp', 'ids.hpp', 'request.hpp', 'slice.hpp', 'solver.hpp'],
  'reserve': ['exclusive_rule.hpp', 'inventory.hpp', 'layout.hpp', 'plan.hpp', 'pool.hpp'],
  'base': ['error.hpp', 'text.hpp'],
  'job': ['memory_rules.hpp', 'rank_order.hpp', 'span.hpp'],
  'mpi': ['rules.hpp'],
  'policy': ['policy.hpp'],
  'enforce': ['job_cgroup.hpp', 'kernel_text.hpp'],
}
foreach folder, names : public_headers
  foreach name : names
    install_headers(folder / name, subdir: 'espalier' / folder)
  endforeach
endforeach
install_subdir('policy/former', strip_directory: true,
  install_dir: get_option('includedir') / 'espalier/policy')

pkgconfig = import('pkgconfig')
foreach part, about : {
  'topology': ['Switch fabrics, and the exact placement of jobs in them', []],
  'reserve': ['Core pools and exclusive-node rules', []],
  'policy': ['The reader of espalier.yaml', ['espalier-reserve']],
  'enforce': ['The memory cgroups of Slurm jobs', []],
}
  pkgconfig.generate(name: 'espalier-' + part, description: about[0], requires: about[1],
    subdirs: 'espalier', libraries: ['-L${libdir}', '-lespalier-' + part])
endforeach
