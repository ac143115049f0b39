controller_parts += files('admission.cpp')
controller_compat += []
