controller_parts += files('admission.cpp', 'notes.cpp')
controller_compat += files('../../compat/memory_notes.c')
