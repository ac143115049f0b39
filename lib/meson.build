lib_include = include_directories('.')

foreach part : ['topology', 'reserve', 'policy', 'enforce']
  subdir(part)
endforeach

# What other programs may use. A later release must keep all that these declare.
public_headers = {
  'topology': ['fabric.hpp', 'ids.hpp', 'request.hpp', 'solver.hpp'],
  'reserve': ['exclusive_rule.hpp', 'inventory.hpp', 'layout.hpp', 'plan.hpp', 'pool.hpp'],
  'policy': ['error.hpp', 'policy.hpp', 'span.hpp', 'text.hpp'],
  'policy/memory': ['rules.hpp'],
  'policy/mpi': ['rules.hpp'],
  'enforce': ['job_cgroup.hpp', 'kernel_text.hpp'],
}
foreach folder, names : public_headers
  foreach name : names
    install_headers(folder / name, subdir: 'espalier' / folder)
  endforeach
endforeach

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
