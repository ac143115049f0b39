cc = meson.get_compiler('c')
fs = import('fs')

slurm_source = get_option('slurm_source')
if slurm_source == ''
  if not cc.has_header('slurm/slurm_version.h')
    error('Slurm\'s headers are not installed; run config/install-deps, or pass -Dslurm_source=DIR')
  endif
  # config/install-deps files the headers under the installed Slurm's version number.
  slurm_source = '/usr/local/src/espalier/slurm-' + cc.get_define('SLURM_VERSION_NUMBER',
    prefix: '#include <slurm/slurm_version.h>')
endif
foreach header : ['config.h', 'slurm/slurm_version.h', 'src/slurmctld/slurmctld.h']
  if not fs.is_file(slurm_source / header)
    error(slurm_source / header + ' is missing; run config/install-deps, or point ' +
      '-Dslurm_source at the absolute path of a Slurm source tree in which ./configure has run')
  endif
endforeach

slurm = declare_dependency(compile_args: ['-isystem', slurm_source])
slurm_number = cc.compute_int('SLURM_VERSION_NUMBER', dependencies: slurm,
  prefix: '#include <slurm/slurm_version.h>')
slurm_month = slurm_number / 256 % 256
slurm_release = '@0@.@1@@2@'.format(slurm_number / 65536, slurm_month / 10, slurm_month % 10)
tested_releases = ['22.05', '24.11', '25.11', '26.05']
if slurm_release not in tested_releases
  untested = '@0@ is Slurm @1@, and Espalier supports @2@'.format(slurm_source, slurm_release,
    ', '.join(tested_releases))
  if not get_option('untested_slurm')
    error(untested + '; to try it all the same, on a test cluster, add -Duntested_slurm=true')
  endif
  warning(untested)
endif
slurm_version = '@0@.@1@'.format(slurm_release, slurm_number % 256)
summary('Slurm', slurm_version)
# For config/packaging/build.
configure_file(output: 'slurm-version', command: ['echo', slurm_version], capture: true)

# The topology plugins to shadow, with their ids. On 22.05 the select plugin chooses the nodes.
topology_ids = {}
plain_topology = slurm_release.version_compare('>= 25.05') ? 'flat' : 'default'
foreach name : slurm_release.version_compare('>= 23.11') ? ['tree', plain_topology] : []
  topology_ids += {name: cc.compute_int('TOPOLOGY_PLUGIN_' + name.to_upper(), dependencies: slurm,
    args: '-D_GNU_SOURCE', prefix: '#include <config.h>\n#include <src/interfaces/topology.h>')}
endforeach

compat_args = ['-D_GNU_SOURCE']

# Linked into each shadow.
shadow_dep = declare_dependency(
  sources: files('shadow.c'),
  compile_args: compat_args,
  include_directories: plugin_include,
  dependencies: [slurm, dl])

compat_sources = files('attach.c', 'cluster.c', 'daemon.c', 'environment.c', 'features.c',
  'gpu_cores.c', 'header_check.c', 'holdings.c', 'job.c', 'job_test.c', 'job_test_limits.c',
  'job_test_nodes.c', 'job_writes.c', 'offer_forecast.c', 'offer_hook.c', 'offer_read.c',
  'reservations.c', 'submission.c', 'topologies.c', 'view_apply.c', 'view_gres.c', 'view_jobs.c',
  'view_limits.c', 'view_rows.c', 'view_settle.c', 'view_victims.c')

client_compat = static_library('espalier-client-compat', 'client_job.c',
  c_args: compat_args,
  dependencies: slurm)
