policy_sections += files('facts.cpp', 'options.cpp', 'section.cpp')
