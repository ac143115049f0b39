policy_sections += files('options.cpp', 'section.cpp')
