executable('bench-solver', 'solver.cpp', dependencies: [topology_dep, fmt],
  override_options: ['optimization=1', 'debug=false'])
