policy_sections += files('environment.cpp', 'fill.cpp', 'options.cpp', 'section.cpp',
  'selector.cpp', 'stack_environment.cpp', 'stack_section.cpp', 'stacks.cpp')
