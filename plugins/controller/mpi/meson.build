controller_parts += files('admission.cpp', 'fill.cpp')
controller_compat += files('../../compat/mpi_job.c')
