policy_sections += files('exclusive.cpp', 'memory_size.cpp', 'names.cpp', 'section.cpp')
