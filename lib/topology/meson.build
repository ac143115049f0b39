topology_lib = shared_library('espalier-topology',
  'cost_bound.cpp', 'cover.cpp', 'idle_cluster.cpp', 'fabric.cpp', 'node_search.cpp', 'candidate_tree.cpp',
  'score.cpp', 'shortfall.cpp', 'solver.cpp',
  'subtree_search.cpp', 'switch_budget.cpp', 'switch_search.cpp', 'tree_order.cpp', 'walk.cpp',
  'sliced/balance.cpp', 'sliced/branches.cpp', 'sliced/count_search.cpp', 'sliced/lineup.cpp',
  'sliced/slice_search.cpp',
  include_directories: lib_include,
  cpp_pch: standard_headers,
  dependencies: fmt,
  # The search's inner loops want vectorising, which -O2 does not do for them.
  cpp_args: ['-ftree-vectorize'],
  version: meson.project_version(),
  soversion: 2,
  install: true)
topology_dep = declare_dependency(link_with: topology_lib, include_directories: lib_include)
