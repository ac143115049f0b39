policy_sections += files('section.cpp')
